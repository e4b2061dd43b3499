//! Every file that a compilation read, and places in them.

use std::fmt::Display;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};

use crate::diagnostics::Diagnostic;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(usize);

/// A range of bytes in a file's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start, end: range.end }
    }

    /// Where `part` lies in `text`, if it is a slice of it.
    pub fn of_slice(file: FileId, text: &str, part: &str) -> Option<Self> {
        let start = part.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
        Some(Self::new(file, start..start + part.len())).filter(|span| span.end <= text.len())
    }

    /// The one character at this byte, which is where a parser gave up.
    pub fn at_byte(file: FileId, text: &str, byte: usize) -> Self {
        let start = text.floor_char_boundary(byte.min(text.trim_end().len()));
        Self::new(file, start..text.ceil_char_boundary(start + 1))
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn wrap<T>(self, value: T) -> Spanned<T> {
        Spanned { value, span: self }
    }
}

#[derive(Debug, Clone)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Span,
}

impl<T> Deref for Spanned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

#[derive(Debug)]
pub struct File {
    pub path: PathBuf,
    /// The path as messages show it.
    pub name: String,
    pub text: String,
}

impl File {
    /// Both count from 1.
    pub fn line_and_column(&self, byte: usize) -> (usize, usize) {
        let before = &self.text[..self.text.floor_char_boundary(byte)];
        (before.split('\n').count(), before.chars().rev().take_while(|it| *it != '\n').count() + 1)
    }
}

#[derive(Debug)]
pub struct Files {
    /// Messages show paths relative to this folder.
    base: PathBuf,
    files: Vec<File>,
}

/// Far above any pipeline or schema, and small enough to refuse a data file at once.
const LARGEST_FILE: u64 = 16 << 20;

impl Files {
    pub fn new(base: &Path) -> Self {
        Self { base: base.to_owned(), files: Vec::new() }
    }

    /// Reads a file once.
    pub fn load(&mut self, path: &Path) -> Result<FileId, Diagnostic> {
        self.read(path).map_err(|reason| self.unreadable(path, reason))
    }

    pub fn unreadable(&self, path: &Path, reason: impl Display) -> Diagnostic {
        Diagnostic::error(format!("cannot read `{}`: {reason}", self.name_of(path)))
    }

    fn read(&mut self, path: &Path) -> Result<FileId, String> {
        if let Some(known) = self.files.iter().position(|file| file.path == path) {
            return Ok(FileId(known));
        }
        let metadata = path.metadata().map_err(|error| error.to_string())?;
        if !metadata.is_file() {
            return Err("it is not a file".into());
        }
        if metadata.len() > LARGEST_FILE {
            return Err(format!("it is larger than {} MiB", LARGEST_FILE >> 20));
        }
        let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count();
            return Err(format!("line {line} is not UTF-8; save the file as UTF-8"));
        }
        self.files.push(File { path: path.to_owned(), name: self.name_of(path), text: text.into_owned() });
        Ok(FileId(self.files.len() - 1))
    }

    pub fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.base).unwrap_or(path).display().to_string()
    }

    pub fn get(&self, id: FileId) -> &File {
        &self.files[id.0]
    }

    /// The folder against which paths in this file are resolved.
    pub fn folder_of(&self, id: FileId) -> &Path {
        self.get(id).path.parent().unwrap_or(Path::new("."))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }
}

/// The files directly in `folder` with one of these extensions, sorted, and without hidden ones.
pub fn list_folder(folder: &Path, extensions: &[&str]) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let path = entry.path();
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !is_hidden && has_extension(&path, extensions) && !path.is_dir() {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}
