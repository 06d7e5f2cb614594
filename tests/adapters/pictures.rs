//! Pictures from users and tools, on their way to a model.

use base64::prelude::*;

use super::double::*;
use super::shop::PNG;
use super::stage::on_each;
use crate::support::*;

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

#[tokio::test]
async fn a_tools_picture_goes_as_a_picture_and_is_left_out_if_that_is_refused() {
    on_each(&Wire::MODELS, "", "", async |scene| {
        let both = call("search", json!({ "then": "picture" })).call("search", json!({}));

        let run = scene.play([both, status(400), say("I cannot see it.")]).await;

        run.completed().await;
        let (place, sent) = match scene.wire {
            Wire::Anthropic => ("/messages/2/content/0/content/1/source/data", PNG.into()),
            Wire::Gemini => ("/contents/2/parts/3/inlineData/data", PNG.into()),
            Wire::OpenAi => ("/input/5/output/1/image_url", format!("data:image/png;base64,{PNG}")),
            _ => ("/messages/5/content/1/image_url/url", format!("data:image/png;base64,{PNG}")),
        };
        let (with, without) = (scene.model.request(1).await.body, scene.model.request(2).await);
        assert_eq!(with.pointer(place), Some(&json!(sent)), "{:?}", scene.wire);
        assert_eq!(with.to_string().matches(PNG).count(), 1);
        assert!(!without.mentions(PNG) && without.mentions("cannot see the attached"));
        assert_eq!(scene.shop.calls(&run).len(), 2);
    })
    .await;
}
