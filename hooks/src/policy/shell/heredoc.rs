//! Respells the heredocs that the grammar misreads, without changing what they do.

use std::collections::HashMap;

/// To be removed from a heredoc's text. Outside one, it reads as a command that does nothing.
pub const KEEPER: &str = "\u{f8f3};";
const KEYWORDS: [&str; 5] = ["do", "then", "case", "{", "("];

/// The grammar ends a heredoc at any line that starts like its delimiter, such as `  EOF = 1`.
/// Such a line gets [`KEEPER`] in front.
pub fn mend(text: &str) -> String {
    if !text.contains("<<") {
        return format!("{text}\n");
    }
    let last_at: HashMap<_, _> = text.lines().zip(0..).collect();
    // The open heredoc's delimiter, and whether an indented one ends it.
    let (mut mended, mut open) = (String::new(), None::<(&str, bool)>);
    for (line, at) in text.lines().zip(0_usize..) {
        let mut respelt = None;
        match open {
            Some((delimiter, loose)) => match line.trim_start().strip_prefix(delimiter) {
                Some("") if line == delimiter || loose => open = None,
                Some(rest) if rest.starts_with(')') && loose => open = None,
                Some(_) => mended.push_str(KEEPER),
                None => {}
            },
            None => {
                open = line.match_indices("<<").take(4).find_map(|(start, _)| {
                    let rest = &line[start + 2..];
                    let word = rest.trim_start_matches(['-', ' ', '\'', '"', '\\']);
                    let word =
                        word.split(|c| !is_name(c)).next().filter(|word| !word.is_empty())?;
                    let closes = last_at.get(word).is_some_and(|last| *last > at);
                    let usual =
                        word.len() > 1 && word.chars().all(|c| c.is_uppercase() || c == '_');
                    (closes || usual)
                        .then_some((word, !closes || rest.starts_with('-') || line.contains("$(")))
                });
                respelt = opening(line);
            }
        }
        mended.push_str(respelt.as_deref().unwrap_or(line));
        mended.push('\n');
    }
    mended
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// After `<<EOF` the grammar takes redirections or a pipe but not both, and no `;` or `&`.
/// So plain redirections move in front of it, and separators become `&&`.
fn opening(line: &str) -> Option<String> {
    let at = line.find(" <<")?;
    let word = line[at + 3..].trim_start_matches(['-', ' ']);
    let quote = &word[..usize::from(word.starts_with(['\'', '"']))];
    let name = &word[quote.len()..];
    let rest = name.strip_prefix(is_name)?.trim_start_matches(is_name).strip_prefix(quote)?;
    let (command, heredoc) = line[..line.len() - rest.len()].split_at(at);
    let joined = rest.replace(">&", ">_").replace("&>", "_>");
    let (redirections, next) = rest.split_at(joined.find(['|', ';', '&'])?);
    let is_plain = redirections.chars().all(|c| is_name(c) || " >&/.-~$\"".contains(c))
        && redirections.matches('"').count() % 2 == 0
        && (redirections.is_empty() || redirections.starts_with([' ', '>']));
    let next = match next.strip_prefix([';', '&']).filter(|after| !after.starts_with([';', '&'])) {
        Some(after) if after.trim().is_empty() => String::new(),
        Some(after) => format!("&& {after}"),
        None => next.to_owned(),
    };
    is_plain.then(|| format!("{command}{redirections}{heredoc} {}", without_semicolons(&next)))
}

fn without_semicolons(list: &str) -> String {
    if list.contains('\\') || list.split_whitespace().any(|word| KEYWORDS.contains(&word)) {
        return list.to_owned();
    }
    let (mut joined, mut quote) = (String::new(), None);
    for c in list.trim_end_matches([' ', ';']).chars() {
        match c {
            '\'' | '"' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
        if c == ';' && quote.is_none() { joined.push_str(" && ") } else { joined.push(c) }
    }
    joined
}
