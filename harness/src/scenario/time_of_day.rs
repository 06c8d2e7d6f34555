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

    /// Also as it is written in German: `8.00`, `18:00 Uhr`.
    fn try_from(text: String) -> Result<Self, String> {
        let plain = text.to_lowercase().trim().trim_end_matches("uhr").trim().replace('.', ":");
        let parsed =
            ["%H:%M", "%H:%M:%S"].iter().find_map(|format| jiff::civil::Time::strptime(format, &plain).ok());
        parsed.map(Self).ok_or_else(|| format!("`{text}` is not a time of day; write it like \"18:00\""))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_usual_spellings() {
        for text in ["08:05", "8:05", "8.05", "08:05:00", "8:05 Uhr"] {
            assert_eq!(
                TimeOfDay::try_from(text.to_owned()).unwrap().0,
                jiff::civil::time(8, 5, 0, 0),
                "{text}"
            );
        }
        assert!(TimeOfDay::try_from("25:00".to_owned()).is_err());
    }
}
