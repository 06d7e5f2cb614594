//! What a tool's schema says about an argument that an outline names.

use serde_json::Map;
use surfaced_catalog::ArgumentKind;

use super::title::Shape;

/// `path` is such as `body/amount`. The error lists the paths that the schema has in its place.
pub fn argument_kind(schema: &serde_json::Value, path: &str) -> Result<ArgumentKind, Vec<String>> {
    let (mut shape, mut parents) = (Shape::of(schema, vec![schema]), String::new());
    for name in path.split('/') {
        let mut inner = shape.property(name);
        if name.parse::<usize>().is_ok() && shape.keyword("items").is_object() {
            inner.push(shape.keyword("items"));
        }
        if inner.is_empty() {
            // A name beside the declared ones is nearly always a slip, even where JSON Schema allows it.
            let known = shape.declarations().flat_map(Map::keys);
            let known = Vec::from_iter(known.map(|known| format!("{parents}{known}")));
            let others = shape.keyword("additionalProperties");
            let is_open =
                others.is_object() || others == true || known.is_empty() && others != false;
            return if is_open { Ok(ArgumentKind::Undeclared) } else { Err(known) };
        }
        shape = Shape::of(schema, inner);
        parents.extend([name, "/"]);
    }
    Ok(if shape.keyword("type") == "string" { ArgumentKind::Text } else { ArgumentKind::Other })
}

/// The only texts that the argument, or each of its items, may be.
pub fn argument_choices(schema: &serde_json::Value, path: &str) -> Option<Vec<String>> {
    let shape = shape_at(schema, path);
    let of_items = Shape::of(schema, vec![shape.keyword("items")]).keyword("enum");
    let choices = shape.keyword("enum").as_array().or(of_items.as_array())?;
    Some(choices.iter().filter_map(|choice| Some(choice.as_str()?.into())).collect())
}

pub fn takes_list(schema: &serde_json::Value, path: &str) -> bool {
    shape_at(schema, path).keyword("type") == "array"
}

pub fn is_on_by_default(schema: &serde_json::Value, path: &str) -> bool {
    shape_at(schema, path).keyword("default") == true
}

fn shape_at<'a>(schema: &'a serde_json::Value, path: &str) -> Shape<'a> {
    let inner = |shape: Shape<'a>, name| Shape::of(schema, shape.property(name));
    path.split('/').fold(Shape::of(schema, vec![schema]), inner)
}
