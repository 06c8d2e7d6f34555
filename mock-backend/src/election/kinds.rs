//! The fixed vocabulary of an election day.

use crate::text_type::names;

names!(
    /// A ballot-box district (UWB) or a postal one (BWB).
    DistrictKind, "kind of district", { Uwb = "UWB", Bwb = "BWB" }
);

names!(
    /// How far a district's day has come.
    Stage, "stage", { Opened = "opened", Closed = "closed", Counted = "counted" }
);

names!(Meldungsart, "Meldungsart", { Schnellmeldung = "V3", Niederschrift = "V1" });

names!(Wahlart, "kind of election", {
    Baw = "BAW", Beb = "BEB", Btw = "BTW", Bzw = "BZW", Euw = "EUW", Ltw = "LTW",
    Mbw = "MBW", Obw = "OBW", Srw = "SRW", Svw = "SVW", Ve = "VE",
});

impl Wahlart {
    pub fn title(self) -> &'static str {
        match self {
            Self::Baw => "Bezirksausschusswahl",
            Self::Beb => "Bürgerentscheid",
            Self::Btw => "Bundestagswahl",
            Self::Bzw => "Bezirkswahl",
            Self::Euw => "Europawahl",
            Self::Ltw => "Landtagswahl",
            Self::Mbw => "Migrationsbeiratswahl",
            Self::Obw => "Oberbürgermeisterwahl",
            Self::Srw => "Stadtratswahl",
            Self::Svw => "Seniorenvertretungswahl",
            Self::Ve => "Volksentscheid",
        }
    }

    pub(super) fn is_referendum(self) -> bool {
        matches!(self, Self::Beb | Self::Ve)
    }
}
