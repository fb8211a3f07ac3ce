//! Fills a frame's facts into a label.

use super::styled::StyledFrame;

/// Replaces each `{name}`. One that the frame lacks stays as it is, with a warning.
pub fn fill(styled: &StyledFrame, warnings: &mut Vec<String>) -> Option<String> {
    let mut facts = styled.particles().attributes.clone();
    facts.insert("frame".to_owned(), styled.options.frame.to_string());
    facts.insert("atoms".to_owned(), styled.particles().positions.len().to_string());
    let mut parts = styled.options.label.as_ref()?.split('{');
    let mut label = parts.next()?.to_owned();
    for part in parts {
        let fact = part.split_once('}').and_then(|(name, rest)| {
            let value = facts.get(&name.to_lowercase());
            if value.is_none() {
                let known = facts.keys().map(|key| key.escape_debug().to_string()).collect::<Vec<_>>().join(", ");
                warnings.push(format!("the label asks for {{{name}}}, but the frame gives only {known}"));
            }
            Some([value?.as_str(), rest])
        });
        label.extend(fact.unwrap_or(["{", part]));
    }
    Some(label)
}
