//! The order of values inside collections. It is Arrow's, except that maps go by their size, and then
//! entry by entry in the order of their keys.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, DynComparator, Int32Array, ListArray, StructArray, make_comparator,
};
use arrow::compute::SortOptions;
use arrow::datatypes::{DataType, Field};

use crate::Result;
use crate::operators::canonical::{Entries, canonical};

/// Orders the values of two arrays of one type as Hive does, NULLs first.
pub(super) fn comparator(left: &ArrayRef, right: &ArrayRef) -> Result<DynComparator> {
    let sortable = |array| with_map_sizes(&canonical(array, Entries::Sorted)?);
    Ok(make_comparator(&sortable(left)?, &sortable(right)?, SortOptions::default())?)
}

/// Replaces each map by a struct of its size and itself.
fn with_map_sizes(array: &ArrayRef) -> Result<ArrayRef> {
    let field = |values: &ArrayRef| Arc::new(Field::new_list_field(values.data_type().clone(), true));
    let struct_of = |columns: Vec<ArrayRef>| -> Result<ArrayRef> {
        Ok(Arc::new(StructArray::try_new(
            columns.iter().map(field).collect(),
            columns,
            array.nulls().cloned(),
        )?))
    };
    let list_of = |values: ArrayRef, offsets| -> Result<ArrayRef> {
        let values = with_map_sizes(&values)?;
        Ok(Arc::new(ListArray::try_new(field(&values), offsets, values, array.nulls().cloned())?))
    };
    match array.data_type() {
        DataType::Struct(_) => {
            struct_of(array.as_struct().columns().iter().map(with_map_sizes).collect::<Result<_>>()?)
        }
        DataType::List(_) => {
            let lists = array.as_list::<i32>();
            list_of(lists.values().clone(), lists.offsets().clone())
        }
        DataType::Map(..) => {
            let maps = array.as_map();
            let sizes: Int32Array = maps.offsets().lengths().map(|size| size as i32).collect();
            struct_of(vec![
                Arc::new(sizes),
                list_of(Arc::new(maps.entries().clone()), maps.offsets().clone())?,
            ])
        }
        _ => Ok(array.clone()),
    }
}
