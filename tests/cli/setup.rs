//! Preparing a database, and letting users in.

use crate::support::*;

#[tokio::test]
async fn servers_refuse_an_unmigrated_database_and_migrations_may_race() {
    let database = Database::empty().await;
    let project =
        Project::new("[agents.a]\nadapter = 'scripted'").await.env("DATABASE_URL", database.url());

    for command in [&["api", "--listen", "127.0.0.1:0"][..], &["worker"], &["token", "list"]] {
        assert_mentions(project.run(command).await.failed(), &["surfaced migrate"]);
    }

    let racing = futures::future::join_all((0..4).map(|_| project.run(&["migrate"]))).await;
    for migration in racing {
        migration.succeeded();
    }
    assert_eq!(project.run(&["token", "list"]).await.succeeded(), "");
}

#[tokio::test]
async fn a_token_is_printed_once_stored_hashed_and_can_be_revoked() {
    let app = TestApp::new("").await;

    let printed =
        app.run(&["token", "create", "--user", "ada", "--tenant", "acme"]).await.succeeded();
    let token = printed.strip_suffix('\n').unwrap();
    let ada = User::new(&app.api.url, Some(token.into()));
    ada.dialog().await;

    let rows = sqlx::query_scalar("SELECT tokens::text || encode(digest, 'escape') FROM tokens");
    let stored: String = rows.fetch_one(&mut app.database.connect().await).await.unwrap();
    let listed = app.run(&["token", "list"]).await.succeeded();
    assert_mentions(&listed, &["acme\tada"]);
    assert!(!(stored + &listed).contains(&token[4..]));

    app.run(&["token", "revoke", listed.split('\t').next().unwrap()]).await.succeeded();
    ada.get("/v1/dialogs").await.refused(401, "unauthenticated");
}

#[tokio::test]
async fn the_openapi_document_needs_no_database() {
    let printed = Finished::run(&mut surfaced(&["openapi"])).await.succeeded();

    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), json!(surfaced::openapi()));
}
