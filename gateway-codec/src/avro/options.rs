//! The choices that a converter's parameters make about JSON.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// `ignoreUnknownJsonFields`.
    pub ignore_unknown_fields: bool,
    /// `unions: WRAPPED`: a branch other than null is `{"string": "a"}`.
    pub wrapped_unions: bool,
    /// `bytes: BASE64`, in place of one code point for each byte.
    pub base64_bytes: bool,
    /// `logicalTypes: ISO`: dates, times and durations are written as text.
    pub iso_logical_types: bool,
    /// For JSON made from CSV: an empty string is absent, unless the field can hold a string.
    pub empty_is_absent: bool,
}
