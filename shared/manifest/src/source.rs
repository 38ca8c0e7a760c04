//! The text as it was written, and the way from a byte offset to a line and column.

use std::sync::OnceLock;

/// A place in the source text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
}

pub(crate) const BOM: char = '\u{FEFF}';

/// Bytes between remembered positions. Lines would not do: a JSON file may be a single one.
const STRIDE: usize = 1024;
const START: Position = Position { line: 1, column: 1 };

pub(crate) struct Source {
    text: String,
    checkpoints: OnceLock<Vec<Position>>,
}

impl Source {
    /// Decodes by the byte-order mark. Like kubectl, it reads invalid bytes as U+FFFD.
    pub(crate) fn decode(bytes: Vec<u8>) -> Self {
        let mut text = match bytes.as_slice() {
            [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
            [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
            _ => String::from_utf8(bytes)
                .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()),
        };
        if text.starts_with(BOM) {
            text.remove(0);
        }
        Self { text, checkpoints: OnceLock::new() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let checkpoints = self.checkpoints.get_or_init(|| {
            let mut position = START;
            let ends = (STRIDE..=self.text.len()).step_by(STRIDE).map(|end| {
                position = self.advance(position, end - STRIDE, end);
                position
            });
            std::iter::once(START).chain(ends).collect()
        });
        let nearest = checkpoints.get(offset / STRIDE).copied().unwrap_or(START);
        self.advance(nearest, offset - offset % STRIDE, offset)
    }

    fn advance(&self, mut position: Position, from: usize, to: usize) -> Position {
        let bytes = self.text.as_bytes();
        for (at, byte) in (from..).zip(bytes.get(from..to).unwrap_or_default()) {
            match byte {
                b'\r' if bytes.get(at + 1) == Some(&b'\n') => {}
                b'\n' | b'\r' => position = Position { line: position.line + 1, column: 1 },
                0x80..0xC0 => {}
                _ => position.column += 1,
            }
        }
        position
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}
