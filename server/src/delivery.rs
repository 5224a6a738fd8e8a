//! The person's messages in the forms that agents take: parts of a result, or text with files in `outbox/`.

use crate::home::Home;
use crate::link::Link;
use crate::link::errand::{Fetch, Parcel, Picture};
use anyhow::Result;
use app::model::{Image, Millis, Refusal, RequestId, RoomId};
use base64::prelude::*;
use std::{fs, time::Duration};
use yourcall_hooks::host::CONTEXT_BYTES;
use yourcall_hooks::wording::{Lang, Queued};

const STRAY_AGE: Duration = Duration::from_secs(24 * 3600);

pub fn local_time(at: Millis, format: &str) -> String {
    jiff::Timestamp::from_millisecond(at)
        .unwrap_or_default()
        .to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime(format)
        .to_string()
}

fn queued(parcel: &Parcel, files: Vec<String>) -> Queued {
    Queued {
        time: local_time(parcel.at, "%H:%M"),
        text: parcel.text.clone(),
        images: parcel.images.len(),
        files,
    }
}

pub fn pictures<'a>(
    link: &Link,
    images: impl IntoIterator<Item = &'a Image>,
) -> Result<Vec<Picture>, Refusal> {
    images.into_iter().map(|image| link.insist(&Fetch(image.id.clone()))).collect()
}

pub fn as_parts(
    link: &Link,
    lang: Lang,
    messages: &[Parcel],
    by_question: bool,
) -> Result<(String, Vec<Picture>), Refusal> {
    let listed: Vec<_> = messages.iter().map(|parcel| queued(parcel, Vec::new())).collect();
    Ok((
        lang.queue(&listed, by_question),
        pictures(link, messages.iter().flat_map(|parcel| &parcel.images))?,
    ))
}

/// The files of one delivery, on the agent's own machine.
pub struct Outbox<'a> {
    pub link: &'a Link,
    pub room: &'a RoomId,
    pub lease: &'a RequestId,
}

impl Outbox<'_> {
    fn put(&self, name: &str, content: &[u8]) -> Result<String> {
        self.link.home.create()?;
        let folder = self.link.home.path("outbox").join(self.room.as_str());
        fs::create_dir_all(&folder)?;
        let path = folder.join(format!("{:.8}-{name}", self.lease.as_str()));
        fs::write(&path, content)?;
        Ok(path.to_string_lossy().into_owned())
    }

    pub fn save(&self, images: &[Image]) -> Result<Vec<String>> {
        let save = |(image, picture): (&Image, Picture)| {
            let ending = picture
                .mime_type
                .trim_start_matches("image/")
                .replace("jpeg", "jpg")
                .replace('/', "-");
            self.put(
                &format!("{:.8}.{ending}", image.id.as_str()),
                &BASE64_STANDARD.decode(picture.data)?,
            )
        };
        images.iter().zip(pictures(self.link, images)?).map(save).collect()
    }

    /// Text that a host will pass on whole beside `other` bytes. What is longer goes into a file.
    pub fn as_text(&self, lang: Lang, messages: &[Parcel], other: usize) -> Result<String> {
        remove_strays(&self.link.home);
        let listed = messages
            .iter()
            .map(|parcel| Ok(queued(parcel, self.save(&parcel.images)?)))
            .collect::<Result<Vec<_>>>()?;
        let text = lang.queue(&listed, false);
        Ok(if text.len() + other <= CONTEXT_BYTES {
            text
        } else {
            lang.queue_in_file(messages.len(), &self.put("messages.md", text.as_bytes())?)
        })
    }
}

pub fn empty_outbox(home: &Home, room: &RoomId) {
    let _ = fs::remove_dir_all(home.path("outbox").join(room.as_str()));
}

pub fn remove_strays(home: &Home) {
    for folder in fs::read_dir(home.path("outbox")).into_iter().flatten().flatten() {
        let is_old = |file: &fs::DirEntry| {
            file.metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > STRAY_AGE))
        };
        let emptied = is_old(&folder);
        for file in fs::read_dir(folder.path()).into_iter().flatten().flatten().filter(is_old) {
            let _ = fs::remove_file(file.path());
        }
        if emptied {
            let _ = fs::remove_dir(folder.path());
        }
    }
}
