//! A stretch of a file that one thread can parse alone.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use tierwise::internal::without_bom;

use super::line::{self, Line};
use super::{Damage, MAX_LINE_BYTES};

const PIECE_BYTES: u64 = 1 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// The lines that start from `start` up to `end`. The last of them may run on past `end`.
pub(super) struct Piece<'a> {
    path: &'a Path,
    start: u64,
    end: u64,
}

#[derive(Default)]
pub(super) struct Parsed {
    /// The lines that matter.
    pub lines: Vec<Line>,
    pub line_count: u64,
    /// With lines counted from the start of the piece.
    pub damage: Damage,
}

impl<'a> Piece<'a> {
    pub(super) fn all_of(path: &'a Path, size: u64) -> impl Iterator<Item = Self> {
        let starts = (0..size.div_ceil(PIECE_BYTES)).map(|index| index * PIECE_BYTES);
        starts.map(move |start| Self { path, start, end: size.min(start + PIECE_BYTES) })
    }

    pub(super) const fn is_first(&self) -> bool {
        self.start == 0
    }

    pub(super) const fn bytes(&self) -> u64 {
        self.end - self.start
    }

    pub(super) fn parse(&self) -> Parsed {
        let mut parsed = Parsed::default();
        if let Err(error) = self.parse_into(&mut parsed) {
            parsed.damage.note(self.path, None, error);
        }
        parsed
    }

    fn parse_into(&self, parsed: &mut Parsed) -> io::Result<()> {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, File::open(self.path)?);
        let mut at = 0;
        if !self.is_first() {
            at = file.seek(SeekFrom::Start(self.start - 1))?;
            at += file.by_ref().take(self.end - at).skip_until(b'\n')? as u64;
        }
        let mut text = Vec::new();
        while at < self.end {
            text.clear();
            // A line that is cut short here is longer than a piece, so it ends the loop.
            match file.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut text)? {
                0 => break,
                length => at += length as u64,
            }
            parsed.line_count += 1;
            let line = if text.len() > MAX_LINE_BYTES {
                Err(format!("the line is longer than {} MiB", MAX_LINE_BYTES >> 20))
            } else {
                line::parse(without_bom(text.as_slice()).trim_ascii())
            };
            match line {
                Ok(line) => parsed.lines.extend(line),
                Err(cause) => parsed.damage.note(self.path, Some(parsed.line_count), cause),
            }
        }
        Ok(())
    }
}
