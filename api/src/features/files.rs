//! Routes for a dialog's files.

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use futures::TryStreamExt;
use serde::Deserialize;
use surfaced_shared::domain::{DialogId, Page};
use surfaced_shared::features::files::{self, CHUNK_BYTES, File, FileName, IfExists, Upload};
use surfaced_shared::outbound::path_segment;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::feature::Feature;
use crate::app::App;
use crate::auth::Caller;
use crate::extract::{Id, query};
use crate::memory::{RequestMemory, holding};
use crate::problem::{Problem, Reply};
use crate::request_body::RequestBody;

pub(super) struct FilesFeature;

impl Feature for FilesFeature {
    fn routes(&self) -> OpenApiRouter<App> {
        OpenApiRouter::new().routes(routes!(list_files)).routes(routes!(
            upload_file,
            download_file,
            delete_file
        ))
    }
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
#[expect(dead_code, reason = "documents a body of raw bytes")]
struct FileContent(Vec<u8>);

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct UploadQuery {
    /// With `rename`, a file whose name is taken gets a number, as in `photo (2).png`.
    #[param(inline)]
    if_exists: Option<IfExists>,
}

/// List a dialog's files
#[utoipa::path(get, path = "/v1/dialogs/{id}/files", tag = "Files", params(("id" = Uuid, Path)),
    responses((status = 200, body = Page<File>, description = "All of them, by name")))]
async fn list_files(
    State(app): State<App>,
    Extension(owner): Caller,
    Id(id): Id<DialogId>,
) -> Reply<Page<File>> {
    Ok(Json(Page { items: files::list(&app.engine, &owner, id).await?, next: None }))
}

/// Attach a file
///
/// The body is the file itself. By default it replaces any file of that name.
#[utoipa::path(put, path = "/v1/dialogs/{id}/files/{file}", tag = "Files",
    params(("id" = Uuid, Path), ("file" = String, Path), UploadQuery),
    request_body(content = FileContent, content_type = "application/octet-stream"),
    responses(
        (status = 200, body = File, description = "Stored"),
        (status = 429, description = "`quota_exceeded`, with `Retry-After`"),
    ))]
async fn upload_file(
    State(app): State<App>,
    Extension(owner): Caller,
    Id((id, name)): Id<(DialogId, String)>,
    request: Request,
) -> Reply<File> {
    let name = FileName::try_from(name).map_err(Problem::invalid)?;
    let (parts, body) = request.into_parts();
    let UploadQuery { if_exists } = query(&parts)?;
    let request = Request::from_parts(parts, body);
    // A chunk is held twice while it is being stored.
    let mut body =
        RequestBody::new(request, app.config.files.file_bytes as usize, 2 * CHUNK_BYTES)?;
    let mut upload = Upload::new(&app.engine, &owner, id, &name, body.announced);
    while let Some(piece) = body.next().await? {
        if let Err(error) = upload.write(&piece).await {
            return Err(body.refuse(error.into()).await);
        }
    }
    Ok(Json(upload.finish(if_exists.unwrap_or_default()).await?))
}

/// Download a file
///
/// It is an attachment, and never a page or a script. A picture can be an `Image`'s URL.
#[utoipa::path(get, path = "/v1/dialogs/{id}/files/{file}", tag = "Files",
    params(("id" = Uuid, Path), ("file" = String, Path)),
    responses((status = 200, body = FileContent, content_type = "*/*", description = "Its bytes")))]
async fn download_file(
    State(app): State<App>,
    Extension(owner): Caller,
    Id((id, name)): Id<(DialogId, FileName)>,
) -> Result<Response, Problem> {
    let file = files::find(&app.engine, &owner, id, name.as_str()).await?;
    let reservation =
        RequestMemory::current()?.reserve_transfer(CHUNK_BYTES.min(file.size as usize)).await?;
    // After an error the body is shorter than its stated length, which every client notices.
    let chunks = files::chunks(app.engine.db(), id, file.clone())
        .inspect_err(|error| tracing::warn!(%error, "a download was cut short"));
    let is_drawn = file.is_picture() || file.media_type == "image/svg+xml";
    let name = path_segment(&file.name).replace('*', "%2A");
    let headers = [
        (
            header::CONTENT_TYPE,
            if is_drawn { &file.media_type } else { "application/octet-stream" },
        ),
        (header::CONTENT_LENGTH, &file.size.to_string()),
        (header::CONTENT_DISPOSITION, &format!("attachment; filename*=UTF-8''{name}")),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'"),
    ];
    Ok((headers, Body::from_stream(holding(reservation, chunks))).into_response())
}

/// Delete a file
#[utoipa::path(delete, path = "/v1/dialogs/{id}/files/{file}", tag = "Files",
    params(("id" = Uuid, Path), ("file" = String, Path)),
    responses((status = 204, description = "Deleted")))]
async fn delete_file(
    State(app): State<App>,
    Extension(owner): Caller,
    Id((id, name)): Id<(DialogId, FileName)>,
) -> Result<StatusCode, Problem> {
    files::delete(&app.engine, &owner, id, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}
