//! Respells the heredocs that the grammar misreads, without changing what they do.

/// The grammar ends a heredoc at any line that starts like its delimiter, such as `  EOF = 1`.
/// A `:;` in front of such a line keeps it inside, and does nothing if a shell is fed it.
pub fn mend(text: &str) -> String {
    let (mut mended, mut open) = (String::new(), None::<&str>);
    for line in text.lines() {
        let mut respelt = None;
        match open.and_then(|delimiter| line.trim_start().strip_prefix(delimiter)) {
            Some(rest) if rest.is_empty() || rest.starts_with(')') => open = None,
            Some(_) => mended.push_str(":;"),
            None if open.is_some() => {}
            None => {
                let word = line
                    .split_once("<<")
                    .map(|(_, rest)| rest.trim_start_matches(['-', ' ', '\'', '"', '\\']));
                open = word
                    .and_then(|word| word.split(|c| !is_name(c)).next())
                    .filter(|word| word.len() > 1 && word.chars().all(|c| !c.is_lowercase()));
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
/// So plain redirections move in front of it, and the separator becomes `&&`.
fn opening(line: &str) -> Option<String> {
    let at = line.find(" <<")?;
    let word = line[at + 3..].trim_start_matches(['-', ' ']);
    let quote = &word[..usize::from(word.starts_with(['\'', '"']))];
    let name = &word[quote.len()..];
    let rest = name.strip_prefix(is_name)?.trim_start_matches(is_name).strip_prefix(quote)?;
    let (command, heredoc) = line[..line.len() - rest.len()].split_at(at);
    let joined = rest.replace(">&", ">_").replace("&>", "_>");
    let (redirections, next) = rest.split_at(joined.find(['|', ';', '&'])?);
    let is_plain = redirections.chars().all(|c| is_name(c) || " >&/.-~$".contains(c))
        && (redirections.is_empty() || redirections.starts_with([' ', '>']));
    let next = match next.strip_prefix([';', '&']).filter(|after| !after.starts_with([';', '&'])) {
        Some(after) if after.trim().is_empty() => String::new(),
        Some(after) => format!("&& {after}"),
        None => next.to_owned(),
    };
    is_plain.then(|| format!("{command}{redirections}{heredoc} {next}"))
}
