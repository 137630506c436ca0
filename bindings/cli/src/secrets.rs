//! Keeps passwords out of messages, which quote a URL that is given in the wrong place.

/// `message` without the password of any URL among the command's arguments.
pub fn redact(message: String) -> String {
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned());
    arguments.fold(message, |mut message, argument| {
        let credentials = argument.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
        let hidden = [
            credentials.map(|(secret, _)| (format!("{secret}@"), "***@")),
            argument.split_once("pass=").map(|(_, secret)| (format!("pass={secret}"), "pass=***")),
        ];
        for (secret, mask) in hidden.into_iter().flatten() {
            // A Redis key is quoted with escapes.
            let quoted = format!("{secret:?}");
            message = message.replace(&secret, mask).replace(&quoted[1..quoted.len() - 1], mask);
        }
        message
    })
}
