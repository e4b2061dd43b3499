//! Whether JSON of some shape could be split, read as a number, written as CSV or named in a template.

use super::{Misfit, Shape, View};
use crate::generate::avro::PathError;

impl Shape {
    /// The shape of this array's elements.
    pub fn element(&self) -> Result<Self, Misfit> {
        self.first_fit(|view| match view {
            View::Any => Ok(Self::Any),
            View::Array(element) => Ok(element.clone()),
            other => Err(other.is_not("an array")),
        })
    }

    pub fn holds_number(&self) -> Result<(), Misfit> {
        self.first_fit(|view| match view {
            View::Any | View::Number | View::Text(None) => Ok(()),
            other => Err(other.is_not("a number")),
        })
    }

    pub fn holds_text(&self) -> Result<(), Misfit> {
        self.first_fit(|view| match view {
            View::Any | View::Text(None) => Ok(()),
            other => Err(other.is_not("a string")),
        })
    }

    /// Rows are arrays without `headers`, and objects with them.
    pub fn fits_csv(&self, headers: Option<&[String]>, ignores_unknown: bool) -> Result<(), Misfit> {
        let fits_row = |view: &View| match (view, headers) {
            (View::Any, _) => Ok(()),
            (View::Array(cell), _) => cell.fits_cell().map_err(|misfit| misfit.inside("[]")),
            (View::Map(cell), Some(_)) => cell.fits_cell().map_err(|misfit| misfit.inside("*")),
            (View::Record(members), Some(headers)) => {
                members.iter().try_for_each(|(name, cell)| match headers.contains(name) {
                    true => cell.fits_cell().map_err(|misfit| misfit.inside(name)),
                    false if ignores_unknown => Ok(()),
                    false => Err(Misfit {
                        help: Some(
                            "add it to `headers`, or set `ignoreUnknownJsonFields: true` to drop it".into(),
                        ),
                        ..Misfit::new(format!("the value always has `{name}`, which `headers` lacks"))
                    }),
                })
            }
            (View::Map(_) | View::Record(_), None) => Err(Misfit {
                help: Some("name the columns in the parameter `headers`".into()),
                ..view.is_not("a row as an array")
            }),
            _ => Err(view.is_not("a row")),
        };
        self.first_fit(|view| match view {
            View::Array(row) => row.first_fit(fits_row).map_err(|misfit| misfit.inside("[]")),
            lone => fits_row(lone),
        })
    }

    fn fits_cell(&self) -> Result<(), Misfit> {
        self.first_fit(|view| match view {
            View::Array(_) | View::Map(_) | View::Record(_) => Err(view.is_not("one cell's value")),
            _ => Ok(()),
        })
    }

    /// Whether `${value…}` could find text at this path, from `segment` on.
    pub fn has_text_at(&self, path: &[String], segment: usize) -> Result<(), PathError> {
        let error = |message: String, fields| Err(PathError { segment, message, fields });
        let attempt = |view: View| match (&view, path.get(segment)) {
            (View::Any, _) | (View::Boolean | View::Number | View::Text(_), None) => Ok(()),
            (View::Map(inner), Some(_)) => inner.has_text_at(path, segment + 1),
            (View::Record(members), Some(name)) => match members.iter().find(|(member, _)| member == name) {
                Some((_, inner)) => inner.has_text_at(path, segment + 1),
                None => error(
                    format!("the value has no field `{name}`"),
                    members.iter().map(|(name, _)| name.clone()).collect(),
                ),
            },
            (_, Some(name)) => error(format!("{} has no field `{name}`", view.describe()), Vec::new()),
            (_, None) => error(
                format!("a template takes a string, number or boolean, not {}", view.describe()),
                Vec::new(),
            ),
        };
        let errors: Result<Vec<PathError>, ()> =
            self.views().into_iter().map(|view| attempt(view).err().ok_or(())).collect();
        errors
            .into_iter()
            .flatten()
            .max_by_key(|error| (error.segment, error.fields.len()))
            .map_or(Ok(()), Err)
    }
}
