//! Attached pictures, on their way to a model.

use base64::prelude::*;

use super::double::*;
use super::stage::on_each;

/// One grey pixel.
const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";

#[tokio::test]
async fn a_picture_goes_to_the_model() {
    on_each(&Wire::ALL, "builtins = ['files']", "", async |scene| {
        scene.dialog.upload("room.png", BASE64_STANDARD.decode(PNG).unwrap()).await.expect(200);

        scene.play([say("A grey room.")]).await.completed().await;

        assert!(scene.model.request(0).await.mentions(PNG));
    })
    .await;
}

#[tokio::test]
async fn a_model_that_refuses_pictures_is_asked_without_them() {
    on_each(&Wire::MODELS, "builtins = ['files']", "", async |scene| {
        scene.dialog.upload("room.png", BASE64_STANDARD.decode(PNG).unwrap()).await.expect(200);

        scene.play([status(400), say("I cannot see it.")]).await.completed().await;

        let second = scene.model.request(1).await;
        assert!(!second.mentions(PNG) && second.mentions("cannot see the attached"));
    })
    .await;
}
