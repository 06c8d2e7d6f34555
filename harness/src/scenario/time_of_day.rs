use schemars::JsonSchema;
use serde::Deserialize;

/// A time of day, such as `"18:00"`.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct TimeOfDay(#[schemars(with = "String")] pub jiff::civil::Time);

impl Default for TimeOfDay {
    /// When polling stations open.
    fn default() -> Self {
        Self(jiff::civil::time(8, 0, 0, 0))
    }
}

impl TryFrom<String> for TimeOfDay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        wls_mock::typed::time(&text)
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a time of day; write it like \"18:00\""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings() {
        for text in ["08:05", "8:05", "8.05", "08:05:00", "8:05 Uhr", "8:05 AM"] {
            assert_eq!(
                TimeOfDay::try_from(text.to_owned()).unwrap().0,
                jiff::civil::time(8, 5, 0, 0),
                "{text}"
            );
        }
        assert_eq!(TimeOfDay::try_from("18 Uhr".to_owned()).unwrap().0, jiff::civil::time(18, 0, 0, 0));
        for text in ["25:00", "17.4", "17"] {
            assert!(TimeOfDay::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
