//! The smallest PDF that viewers open without repairing it.

use crate::random::Dice;

/// A megabyte of comments, too irregular for a browser's storage to compress.
fn padding() -> String {
    let mut dice = Dice::new(0, &["padding"]);
    let comment =
        |_| format!("\n% {:016x}{:016x}{:015x}", dice.below(!0), dice.below(!0), dice.below(1 << 60));
    (0..20_000).map(comment).collect()
}

/// One A4 page with one line of text, which must be ASCII without brackets or backslashes.
pub(super) fn page(line: &str, megabytes: usize) -> String {
    let padding = if megabytes > 0 { padding().repeat(megabytes) } else { String::new() };
    let content = format!("BT /F1 18 Tf 72 760 Td ({line}) Tj ET{padding}");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
        &format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ];
    let size = objects.len() + 1;
    let mut pdf = String::from("%PDF-1.4\n");
    let mut index = format!("xref\n0 {size}\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(objects) {
        index += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    // Served as one byte each, the comment's letters are no UTF-8: as with any real PDF, handling it as text does harm.
    format!("{pdf}{index}trailer\n%âãÏÓ\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", pdf.len())
}
