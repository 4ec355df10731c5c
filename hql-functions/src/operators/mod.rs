use crate::{Context, Error, Result, Typed};
pub fn comparable(a: Typed, b: Typed, cx: &Context) -> Result<(Typed, Typed)> {
    let b = crate::cast(b, &a.data_type, cx)?;
    Ok((a, b))
}
pub fn field(value: Typed, name: &str) -> Result<Typed> {
    Err(Error::UnknownField { name: name.to_owned(), within: value.data_type, nearest: None })
}
pub fn grouping_key(value: Typed) -> Typed {
    value
}
