use serde_json::Value;

use super::{ActionError, Inputs};
use crate::problem::show;
use crate::scene::{Budget, Context, Scene};
use crate::urls::markdown_links;
use crate::{Catalog, Limits, Surface, UrlPolicy, changes, data, message};

/// Takes the values at editable paths from a client's whole data model, and ignores the rest.
/// Gives the `updateDataModel` messages for what changed. After an error `surface` is unchanged.
pub fn apply_edits(
    catalog: &Catalog,
    surface: &mut Surface,
    data_model: &Value,
    limits: &Limits,
) -> Result<Vec<Value>, ActionError> {
    match apply(catalog, surface, data_model, limits, |_| true) {
        // Typed text may hold markup that a preview of it must not draw. It stays in its input,
        // unstored, and does not stand in the command's way.
        Err(ActionError::UnsafeEdits(_)) => apply(catalog, surface, data_model, limits, |sent| {
            let links = markdown_links(sent.as_str().unwrap_or_default());
            links.iter().all(|link| UrlPolicy::any_host().judge(link).is_ok())
        }),
        applied => applied,
    }
}

fn apply(
    catalog: &Catalog,
    surface: &mut Surface,
    data_model: &Value,
    limits: &Limits,
    is_taken: fn(&Value) -> bool,
) -> Result<Vec<Value>, ActionError> {
    let mut scene = Scene::of_stored(catalog, surface, &mut |_| Ok(()));
    let inputs = Inputs::of(surface, &scene);
    let mut model = surface.data.clone();
    let mut bytes = data::size(&model);
    let mut messages = Vec::new();
    // The user may bring any web address, but no script.
    let policy = UrlPolicy::any_host();
    let budget = &mut Budget(limits.steps());

    let mut typed_over = Vec::new();
    let passwords = surface.outline.as_ref().map_or(&[][..], |source| &source.passwords);

    for pointer in inputs.pointers().filter(|at| !passwords.iter().any(|secret| secret == at)) {
        let stored = data::get(&model, pointer).unwrap_or(&Value::Null);
        let Some(sent) = data::get(data_model, pointer)
            .filter(|sent| !data::same(stored, sent) && is_taken(sent))
        else {
            continue;
        };
        let refuse = |cause| ActionError::BadEdit { path: pointer.to_owned(), cause };
        if !inputs.could_make(pointer, stored, sent) {
            return Err(refuse(format!("its input cannot give {}", show(sent))));
        }
        typed_over.push((pointer.to_owned(), stored.clone()));
        let value = Some(sent).filter(|sent| !sent.is_null());
        let written = data::write(&mut model, pointer, value.cloned()).map_err(refuse)?;
        bytes = bytes.saturating_add_signed(written.growth);
        let judge = &mut |link: &_| policy.judge(link);
        scene.data_changed(
            written.top,
            &mut Context { catalog, limits, data: &model, judge, budget },
        );
        messages.push(message::data(&surface.id, pointer, value.cloned()));
    }

    if let Some(source) = surface.outline.as_ref().filter(|_| !messages.is_empty()) {
        let typed = model.clone();
        source.derived.iter().for_each(|derived| _ = derived.update(&mut model));
        bytes = data::size(&model);
        for (pointer, value) in changes::between(&typed, &model) {
            let judge = &mut |link: &_| policy.judge(link);
            scene.data_changed(
                &pointer,
                &mut Context { catalog, limits, data: &model, judge, budget },
            );
            messages.push(message::data(&surface.id, &pointer, value));
        }
    }
    if bytes > limits.data_bytes.max(data::size(&surface.data)) {
        return Err(ActionError::UnsafeEdits(format!(
            "the data would exceed {} bytes",
            limits.data_bytes
        )));
    }
    let judge = &mut |link: &_| policy.judge(link);
    if let Some(problem) =
        scene.settle(&mut Context { catalog, limits, data: &model, judge, budget }).first()
    {
        return Err(ActionError::UnsafeEdits(problem.to_string()));
    }
    surface.data = model;
    if let Some(source) = &mut surface.outline {
        for (pointer, was) in typed_over {
            source.typed_over.entry(pointer).or_insert(was);
        }
    }
    Ok(messages)
}

/// Copies the values of the surface's inputs into `new_data`, where that has none. Inputs in a
/// template are left out, since their rows may now be other items.
pub(crate) fn keep_inputs(catalog: &Catalog, surface: &Surface, new_data: &mut Value) {
    let scene = Scene::of_stored(catalog, surface, &mut |_| Ok(()));
    let outside_templates = scene.components().filter(|(.., scope)| scope.is_empty());
    for input in outside_templates.flat_map(|(_, parts, _)| &parts.inputs) {
        let pointer = data::resolve("", &input.path);
        if let (None, Some(kept)) =
            (data::get(new_data, &pointer), data::get(&surface.data, &pointer))
        {
            // It fails only if the new data has another shape, and so no place for the value.
            let _ = data::write(new_data, &pointer, Some(kept.clone()));
        }
    }
}
