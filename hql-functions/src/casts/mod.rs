use crate::{Context, Error, Result, Typed};
use hql_parser::HiveType;
pub fn cast(value: Typed, to: &HiveType, _cx: &Context) -> Result<Typed> {
    if value.data_type == *to {
        Ok(value)
    } else {
        Err(Error::Cast { from: value.data_type, to: to.clone() })
    }
}
