//! The structs that `converters.rs` finds in `schemas`: one for each record in the deployment's schemas.

use std::rc::Rc;

use super::Context;
use super::schemas::schemas_in;
use crate::diagnostics::Diagnostic;
use crate::files::Spanned;
use crate::generate::avro::Records;
use crate::types::SchemaFile;

#[derive(Debug)]
pub struct Catalogue {
    records: Records,
    /// In the order in which `records` was given their schemas.
    files: Vec<Rc<SchemaFile>>,
    /// False if a schema has a mistake, since any name might then be in it.
    is_whole: bool,
}

impl Context {
    /// The schema of `schemas::NAME`.
    pub(super) fn record(&mut self, name: &Spanned<String>) -> Option<Rc<SchemaFile>> {
        let catalogue = self.take_catalogue();
        let found = catalogue.records.find(name).map(|(file, schema)| {
            Rc::new(SchemaFile { schema, documents: catalogue.files[file].documents.clone() })
        });
        if found.is_none() && catalogue.is_whole {
            let error =
                Diagnostic::error(format!("no schema of this deployment defines a record `{}`", name.value));
            let known: Vec<&str> = catalogue.records.names().collect();
            self.diagnostics.push(error.label(name.span, "").suggest(name, name.span, &known));
        }
        self.records = Some(catalogue);
        found
    }

    pub(super) fn take_records(&mut self) -> Records {
        self.take_catalogue().records
    }

    fn take_catalogue(&mut self) -> Catalogue {
        self.records.take().unwrap_or_else(|| {
            let mut paths = schemas_in(&self.folder);
            paths.extend(
                self.schemas.paths().into_iter().filter(|path| !paths.contains(path)).collect::<Vec<_>>(),
            );
            let read: Vec<_> = paths.iter().map(|path| self.schema_at(path, None)).collect();
            let is_whole = read.iter().all(Option::is_some);
            let files: Vec<_> = read.into_iter().flatten().collect();
            Catalogue { records: Records::new(files.iter().map(|file| &file.schema)), files, is_whole }
        })
    }
}
