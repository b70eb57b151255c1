//! What a solver printed.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    /// Also a truth value.
    Bits(u64),
    Real(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Impossible,
    /// With the values of the observed terms.
    Possible(Vec<Literal>),
    Undecided,
}

impl Answer {
    /// The error is the line that is no answer. A solver goes on after a command that it refuses, so a verdict counts
    /// only if nothing comes before it.
    pub fn parse(output: &str, observed: usize) -> Result<Self, String> {
        let (verdict, rest) = output.split_once('\n').unwrap_or((output, ""));
        match verdict.trim_end() {
            "unsat" => Ok(Self::Impossible),
            "unknown" => Ok(Self::Undecided),
            "sat" => {
                let values: Option<Vec<Literal>> = rest.split("((o").skip(1).map(literal).collect();
                // Working out the values takes steps too, which may have run out.
                Ok(values.filter(|values| values.len() == observed).map_or(Self::Undecided, Self::Possible))
            }
            line if line.contains("canceled") || line.contains("resource limit") => Ok(Self::Undecided),
            line => Err(line.into()),
        }
    }
}

/// Reads the rest of a line such as `((o3 #x0f))` or `((o3 (- 1.41?)))`.
fn literal(text: &str) -> Option<Literal> {
    let mut words = text.split(|letter: char| letter.is_whitespace() || "()?".contains(letter)).skip(1);
    let mut next = || words.find(|word| !word.is_empty());
    let word = next()?;
    match word.split_at_checked(2) {
        Some(("#x", digits)) => u64::from_str_radix(digits, 16).ok().map(Literal::Bits),
        Some(("#b", digits)) => u64::from_str_radix(digits, 2).ok().map(Literal::Bits),
        _ if word == "true" || word == "false" => Some(Literal::Bits((word == "true").into())),
        _ if word == "-" => next()?.parse().ok().map(|magnitude: f64| Literal::Real(-magnitude)),
        _ => word.parse().ok().map(Literal::Real),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_of_every_sort_are_read() {
        let output = "sat\r\n((o0 #x0f))\n((o1 #b101))\n((o2 true))\n((o3\n  (- 1.5?)))\n((o4 2.0))\n";
        let values = [15, 5, 1].map(Literal::Bits).into_iter().chain([-1.5, 2.0].map(Literal::Real));
        assert_eq!(Answer::parse(output, 5), Ok(Answer::Possible(values.collect())));
        assert_eq!(Answer::parse(output, 6), Ok(Answer::Undecided));
    }

    #[test]
    fn a_verdict_after_an_error_is_none() {
        assert_eq!(Answer::parse("(error \"no\")\nunsat\n", 0), Err("(error \"no\")".into()));
        assert_eq!(Answer::parse("", 0), Err(String::new()));
        assert_eq!(Answer::parse("unsat\n(error \"model is not available\")\n", 1), Ok(Answer::Impossible));
    }
}
