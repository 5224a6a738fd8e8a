//! The hub's HTTP side: the page, the API, `/mcp`, and the link for this user's other processes.

mod access;
pub mod api;
pub mod assets;
mod live;
mod openapi;
mod page;

pub use access::sign_in_code;

use crate::home::Role;
use crate::hub::Hub;
use crate::link::errand::{Errand, Fetch, Poll, Raise, Report, Settle, Wake};
use app::model::{Code, Refusal};
use axum::extract::{DefaultBodyLimit, FromRequest, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use axum::{Json, Router, routing::post};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::sync::Arc;

/// Room for 1 MiB of text in which every byte is escaped, and the file that a write replaces.
pub const JSON_BYTES: usize = 8 << 20;

const TOO_MUCH_JSON: &str = "The request is too large. Text is limited to 1 MiB.";

type Shared = State<Arc<Hub>>;

#[derive(Serialize, Deserialize, schemars::JsonSchema)]
pub struct Refused {
    pub error: Refusal,
}

impl From<Refusal> for Refused {
    fn from(error: Refusal) -> Self {
        Self { error }
    }
}

fn status(refusal: &Refusal) -> StatusCode {
    StatusCode::from_u16(refusal.status()).unwrap_or(StatusCode::BAD_REQUEST)
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (status(&self.error), Json(self)).into_response()
    }
}

/// Reads a body of at most `limit` bytes. One that declares more is refused unread.
async fn bounded(
    request: Request,
    limit: usize,
    too_large: &str,
) -> Result<axum::body::Bytes, Refusal> {
    let declared = request
        .headers()
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse::<usize>().ok());
    let refusal = || Refusal::new(Code::TooLarge, too_large);
    if declared.is_some_and(|length| length > limit * 4) {
        return Err(refusal());
    }
    axum::body::to_bytes(request.into_body(), limit).await.map_err(|_| refusal())
}

/// A JSON body, whatever its content type, whose faults are refusals.
struct Body<T>(T);

impl<S: Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Refused;

    async fn from_request(request: Request, _: &S) -> Result<Self, Refused> {
        let bytes = bounded(request, JSON_BYTES, TOO_MUCH_JSON).await?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        Ok(Self(serde_json::from_slice(json).map_err(|error| {
            Refusal::invalid(format!("The body is not the JSON that this route takes: {error}"))
        })?))
    }
}

fn errand<E: Errand>() -> Router<Arc<Hub>> {
    let run = |State(hub): Shared, Body(errand): Body<E>| async move {
        errand.run(hub).await.map(Json).map_err(Refused::from)
    };
    Router::new().route(&format!("/link/{}", E::NAME), post(run))
}

pub fn serve(hub: Arc<Hub>, listener: std::net::TcpListener) -> std::io::Result<()> {
    let link = [
        errand::<Raise>(),
        errand::<Poll>(),
        errand::<Settle>(),
        errand::<Fetch>(),
        errand::<Report>(),
        errand::<Wake>(),
    ];
    let agents =
        link.into_iter().fold(api::agent_routes(), Router::merge).merge(crate::mcp::routes(&hub));
    let router = Router::new()
        .merge(agents.route_layer(from_fn_with_state((hub.clone(), Role::Agent), access::bearer)))
        .merge(
            api::person_routes()
                .route_layer(from_fn_with_state((hub.clone(), Role::Person), access::bearer)),
        )
        .merge(api::open_routes())
        .merge(page::routes())
        .fallback(|| async {
            Refused::from(Refusal::new(
                Code::NotFound,
                "There is no such route. /api/v1/openapi.json lists them.",
            ))
        })
        .method_not_allowed_fallback(|| async {
            (
                StatusCode::METHOD_NOT_ALLOWED,
                Json(Refused::from(Refusal::invalid("This route does not take that method."))),
            )
        })
        .layer(DefaultBodyLimit::max(JSON_BYTES))
        .layer(from_fn_with_state(hub.clone(), access::guard))
        .with_state(hub.clone());
    let _context = hub.runtime.enter();
    listener.set_nonblocking(true)?;
    let listener = tokio::net::TcpListener::from_std(listener)?
        .tap_io(|stream| drop(stream.set_nodelay(true)));
    // As a make-service, the routes are built once instead of for each connection.
    hub.runtime.spawn(axum::serve(listener, router.into_make_service()).into_future());
    Ok(())
}
