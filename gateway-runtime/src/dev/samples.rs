//! Reads `samples/<serviceName>/` into messages in the source's form.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use gateway_codec::wire::{self, Form};
use gateway_codec::{ValueType, json};
use gateway_manifest::Service;

use super::show;

pub struct Sample {
    /// The file's path below the service's folder, without its extension.
    pub path: String,
    pub value_type: ValueType,
    pub form: Form,
    pub value: Vec<u8>,
}

/// The name and contents of each of a service's sample files, in the order of their names.
pub fn files_of(root: &Path, service: &str) -> io::Result<Vec<(String, Vec<u8>)>> {
    // Looking the name up among the folders keeps it from being read as a path.
    let folders = if root.is_dir() { entries(root)? } else { Vec::new() };
    let Some(folder) = folders.iter().find(|folder| folder.file_name() == Some(service.as_ref())) else {
        return Ok(Vec::new());
    };
    let read = |file: PathBuf| {
        Ok((file.strip_prefix(folder).unwrap_or(&file).to_string_lossy().into_owned(), fs::read(&file)?))
    };
    files(folder)?.into_iter().map(read).collect()
}

/// The updates that those files hold for a server. A file that cannot be used is named, and left out.
pub fn updates(files: &[(String, Vec<u8>)], service: &Service) -> Vec<Sample> {
    let of_one = |(name, contents): &(String, Vec<u8>)| {
        let found = of_file(Path::new(name), contents, service);
        found
            .inspect_err(|reason| show::note(format_args!("left out {name:?}: {reason}")))
            .unwrap_or_default()
    };
    files.iter().flat_map(of_one).collect()
}

pub fn extension(name: &Path) -> String {
    name.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The values of a text file, each with the number of its line. A document is one value.
pub fn texts<'a>(extension: &str, contents: &'a [u8]) -> impl Iterator<Item = (usize, &'a [u8])> + use<'a> {
    let is_document = matches!(extension, "json" | "xml");
    let text = contents.strip_prefix(b"\xef\xbb\xbf").unwrap_or(contents);
    let values = text.split(move |byte| *byte == b'\n' && !is_document);
    let values = values.map(|value| value.strip_suffix(b"\r").unwrap_or(value));
    (1..).zip(values).filter(|(_, value)| !value.trim_ascii().is_empty())
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    Ok(paths)
}

fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in entries(folder)? {
        if path.is_dir() {
            found.extend(files(&path)?);
        } else {
            found.push(path);
        }
    }
    Ok(found)
}

fn of_file(name: &Path, contents: &[u8], service: &Service) -> Result<Vec<Sample>, String> {
    let path = name.with_extension("").to_string_lossy().into_owned();
    let form = service.source_form;
    let extension = extension(name);
    let first_taken = |is_wanted: fn(ValueType) -> bool| {
        let mut taken = service.arms.iter().map(|arm| arm.input);
        taken
            .find(|input| is_wanted(*input))
            .ok_or(format!("the service takes no type that .{extension} holds"))
    };
    let value_type = match extension.as_str() {
        "json" | "jsonl" => first_taken(|input| input == ValueType::Json)?,
        "txt" => first_taken(|input| !matches!(input, ValueType::Json | ValueType::Bytes | ValueType::Avro))?,
        "bin" => {
            let value_type = first_taken(|input| matches!(input, ValueType::Bytes | ValueType::Avro))?;
            return Ok(vec![Sample { path, value_type, form, value: contents.to_vec() }]);
        }
        _ => return Err("a sample ends in .json, .jsonl, .txt or .bin".to_owned()),
    };

    let mut scratch = json::Scratch::new(service.limits);
    let mut samples = Vec::new();
    for (line, update) in texts(&extension, contents) {
        let mut value = Vec::new();
        wire::recode(value_type, Form::Text, form, update, &mut value, &mut scratch).map_err(|error| {
            if extension == "json" { error.to_string() } else { format!("line {line}: {error}") }
        })?;
        samples.push(Sample { path: path.clone(), value_type, form, value });
    }
    Ok(samples)
}
