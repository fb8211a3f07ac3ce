//! The regular expressions that names in double quotes are, such as `"C.*"` or `"H[AB][0-9]?"`. There are no groups.

/// One letter's worth of a pattern.
struct Step {
    /// The ranges of letters that match, or with `is_negated` those that do not.
    ranges: Vec<[char; 2]>,
    is_negated: bool,
    is_optional: bool,
    repeats: bool,
}

/// Alternatives, of which one must match a whole name.
pub struct Pattern(Vec<Vec<Step>>);

impl Pattern {
    pub fn new(text: &str) -> Result<Self, &'static str> {
        text.split('|').map(steps).collect::<Result<_, _>>().map(Self)
    }

    pub fn matches(&self, name: &str) -> bool {
        let letters = Vec::from_iter(name.chars());
        self.0.iter().any(|steps| {
            // For each length, whether the steps so far can match that much of the name. Nothing is tried twice.
            let mut reached = Vec::from_iter((0..=letters.len()).map(|length| length == 0));
            for step in steps {
                let mut is_matched = false;
                let mut was_reached = reached[0];
                reached[0] = was_reached && step.is_optional;
                for (letter, reached) in letters.iter().zip(&mut reached[1..]) {
                    let fits = step.ranges.iter().any(|[from, to]| (from..=to).contains(&letter)) != step.is_negated;
                    is_matched = fits && (was_reached || is_matched && step.repeats);
                    was_reached = *reached;
                    *reached = is_matched || was_reached && step.is_optional;
                }
            }
            reached[letters.len()]
        })
    }
}

fn steps(text: &str) -> Result<Vec<Step>, &'static str> {
    let text = text.strip_prefix('^').unwrap_or(text);
    let mut letters = text.strip_suffix('$').unwrap_or(text).chars().peekable();
    let mut steps = Vec::new();
    while let Some(letter) = letters.next() {
        let mut ranges = Vec::new();
        let mut is_negated = letter == '.';
        match letter {
            '.' => {}
            '[' => {
                is_negated = letters.next_if_eq(&'^').is_some();
                while let Some(from) = letters.next_if(|&letter| letter != ']') {
                    let to = letters.next_if_eq(&'-').and_then(|_| letters.next_if(|&letter| letter != ']'));
                    ranges.push([from, to.unwrap_or(from)]);
                }
                letters.next().ok_or("the pattern's square bracket is never closed")?;
            }
            '\\' => {
                ranges.push(letters.next().map_or(['\\'; 2], |next| if next == 'd' { ['0', '9'] } else { [next; 2] }))
            }
            '(' | ')' | '{' | '}' => return Err("a pattern has no groups or counts; list its alternatives as values"),
            '*' | '+' | '?' => return Err("this sign repeats what comes before it; `.*` stands for any letters"),
            _ => ranges.push([letter; 2]),
        }
        let count = letters.next_if(|&letter| "*+?".contains(letter));
        let is_optional = matches!(count, Some('*' | '?'));
        steps.push(Step { ranges, is_negated, is_optional, repeats: matches!(count, Some('*' | '+')) });
    }
    Ok(steps)
}
