//! Spaces and their members. A space is a hidden dialog of its maker, so its messages are
//! numbered, stored and streamed as any events are.

mod inbox;
mod messages;

use uuid::Uuid;

use super::credentials::new_secret;
use super::dialogs::Locked;
use super::{IdempotencyKey, PageRequest, Result, SecretHash, Store, StoreError, Tx, journal};
use crate::config::Builtin;
use crate::spaces::{Member, NewNode, Node, NodeKind, Part, Space, check_name};
use crate::{Identity, Owner, Page};

/// The spaces `d` that a member is in as the node `n`. It takes the parameters of [`of_member`].
macro_rules! memberships {
    () => {
        "nodes n JOIN dialogs d ON d.id = n.space_id
         WHERE n.tenant = $1 AND n.user_name = $2 AND n.acts_as IS NOT DISTINCT FROM $3"
    };
}

type Typed<'q, T> = sqlx::query::QueryAs<'q, sqlx::Postgres, T, sqlx::postgres::PgArguments>;

fn of_member<'q, T>(sql: &'static str, member: &'q Member) -> Typed<'q, T>
where
    T: for<'r> sqlx::FromRow<'r, sqlx::postgres::PgRow>,
{
    sqlx::query_as(sql).bind(&member.owner.tenant).bind(&member.owner.user).bind(member.acts_as())
}

/// A member's place in one space.
#[derive(sqlx::FromRow)]
struct Seat {
    #[sqlx(flatten)]
    space: Space,
    node_id: Uuid,
    kind: NodeKind,
    maker: String,
}

async fn seat(db: impl sqlx::PgExecutor<'_>, member: &Member, space_id: Uuid) -> Result<Seat> {
    let sql = concat!(
        "SELECT d.id, d.title AS name, n.name AS you, d.last_seq, d.created_at,
             n.id AS node_id, n.kind, d.user_name AS maker FROM ",
        memberships!(),
        " AND n.space_id = $4"
    );
    of_member(sql, member).bind(space_id).fetch_optional(db).await?.ok_or(StoreError::NotFound)
}

fn in_person(owner: &Owner) -> Member {
    Member { owner: owner.clone(), part: Part::User }
}

fn only_the_maker(may: &str) -> StoreError {
    StoreError::Forbidden(format!("Only the user who made the space may {may}."))
}

impl Store {
    /// Its maker is its first node, under the name `you`.
    pub async fn create_space(
        &self,
        who: &Identity,
        name: &str,
        you: &str,
        key: Option<&IdempotencyKey>,
    ) -> Result<Space> {
        check_name("name", name).and(check_name("you", you)).map_err(StoreError::Invalid)?;
        let (owner, id) = (&who.owner, Uuid::now_v7());
        let mut tx = self.pool.begin().await?;
        if let Some(key) = key
            && let Some(made) = key.take(&mut tx, owner, id).await?
        {
            return Ok(seat(&mut *tx, &in_person(owner), made).await?.space);
        }
        journal::lock_owner(&mut tx, owner).await?;
        let most = self.config.spaces.per_user;
        sqlx::query(
            "WITH space AS (
                 INSERT INTO dialogs (id, tenant, user_name, title, listed, is_space,
                                      agent, protocol, catalog_id, catalog_hash)
                 SELECT $1, $2, $3, $4, false, true, '', '', '', '' WHERE $6 >
                     (SELECT count(*) FROM dialogs WHERE tenant = $2 AND user_name = $3 AND is_space)
                 RETURNING id)
             INSERT INTO nodes (id, space_id, name, kind, tenant, user_name, roles)
             SELECT $7, id, $5, 'user', $2, $3, '{}' FROM space RETURNING id",
        )
        .bind(id)
        .bind(&owner.tenant)
        .bind(&owner.user)
        .bind(name)
        .bind(you)
        .bind(i64::from(most))
        .bind(Uuid::now_v7())
        .fetch_optional(&mut *tx)
        .await?
        .ok_or_else(|| StoreError::full(format!("You may have {most} spaces. Delete some.")))?;
        let space = seat(&mut *tx, &in_person(owner), id).await?.space;
        tx.commit().await?;
        Ok(space)
    }

    pub async fn space(&self, member: &Member, id: Uuid) -> Result<Space> {
        Ok(seat(&self.pool, member, id).await?.space)
    }

    /// The space, and the owner of its events.
    pub async fn space_and_maker(&self, member: &Member, id: Uuid) -> Result<(Space, Owner)> {
        let Seat { space, maker, .. } = seat(&self.pool, member, id).await?;
        Ok((space, Owner::new(&member.owner.tenant, maker)))
    }

    /// Newest first.
    pub async fn spaces(&self, member: &Member, request: &PageRequest) -> Result<Page<Space>> {
        let sql = concat!(
            "SELECT d.id, d.title AS name, n.name AS you, d.last_seq, d.created_at FROM ",
            memberships!(),
            " AND n.space_id < $4 ORDER BY n.space_id DESC LIMIT $5"
        );
        let before = request.after()?.unwrap_or(Uuid::max());
        let rows: Vec<Space> =
            of_member(sql, member).bind(before).bind(request.rows()).fetch_all(&self.pool).await?;
        request.page(rows, |row| row.id)
    }

    pub async fn delete_space(&self, owner: &Owner, id: Uuid) -> Result<()> {
        let mut tx = self.begin_locked(id).await?;
        if seat(&mut *tx, &in_person(owner), id).await?.maker != owner.user {
            return Err(only_the_maker("delete it"));
        }
        self.remove_dialog(tx, id).await
    }

    pub async fn nodes(&self, member: &Member, space_id: Uuid) -> Result<Vec<Node>> {
        seat(&self.pool, member, space_id).await?;
        let sql = "SELECT id, name, kind, CASE WHEN user_name = $2 THEN dialog_id END AS dialog_id
                   FROM nodes WHERE space_id = $1 ORDER BY id";
        let user = matches!(member.part, Part::User).then_some(&member.owner.user);
        Ok(sqlx::query_as(sql).bind(space_id).bind(user).fetch_all(&self.pool).await?)
    }

    /// A repeat by `key` gives the same node. An outside one then gets a new token, since only
    /// the hash of the first was kept.
    pub async fn add_node(
        &self,
        who: &Identity,
        space_id: Uuid,
        new: &NewNode,
        key: Option<&IdempotencyKey>,
    ) -> Result<Node> {
        let (owner, id) = (&who.owner, Uuid::now_v7());
        let (name, kind, user, dialog_id) = match new {
            NewNode::User { name, user } => (name, NodeKind::User, user, None),
            NewNode::Agent { name, dialog_id } => {
                (name, NodeKind::Agent, &owner.user, Some(*dialog_id))
            }
            NewNode::Outside { name } => (name, NodeKind::Outside, &owner.user, None),
        };
        let token =
            (kind == NodeKind::Outside).then(|| Member::TOKEN_PREFIX.to_owned() + &new_secret());
        let digest = token.as_ref().map(SecretHash::of);
        let mut tx = self.pool.begin().await?;
        let earlier = match key {
            Some(key) => key.take(&mut tx, owner, id).await?,
            None => None,
        };
        // Before any lock: an id that is not this user's space may be anyone's dialog.
        seat(&mut *tx, &in_person(owner), space_id).await?;
        if let Some(dialog_id) = dialog_id {
            self.lock_for_binding(&mut tx, owner, dialog_id).await?;
        }
        journal::lock(&mut tx, space_id).await?;
        let Seat { maker, .. } = seat(&mut *tx, &in_person(owner), space_id).await?;
        if let Some(made) = earlier {
            let sql = "UPDATE nodes SET digest = $2 WHERE id = $1 RETURNING id";
            let found = sqlx::query(sql).bind(made).bind(digest).fetch_optional(&mut *tx).await?;
            found.ok_or(StoreError::NotFound)?;
        } else {
            if kind == NodeKind::User && maker != owner.user {
                return Err(only_the_maker("add a user"));
            }
            let named = Identity::from(Owner::new(&owner.tenant, user));
            check_name("name", name).and(named.check()).map_err(StoreError::Invalid)?;
            let acts_as = dialog_id.or((kind == NodeKind::Outside).then_some(id));
            self.admit_node(&mut tx, space_id, (name, user, acts_as)).await?;
            sqlx::query(
                "INSERT INTO nodes (id, space_id, name, kind, tenant, user_name, dialog_id, roles, digest)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            )
            .bind(id)
            .bind(space_id)
            .bind(name)
            .bind(kind)
            .bind(&owner.tenant)
            .bind(user)
            .bind(dialog_id)
            .bind(if kind == NodeKind::Agent { &who.roles[..] } else { &[] })
            .bind(digest)
            .execute(&mut *tx)
            .await?;
        }
        tx.commit().await?;
        Ok(Node { id: earlier.unwrap_or(id), name: name.clone(), kind, dialog_id, token })
    }

    async fn lock_for_binding(&self, tx: &mut Tx, owner: &Owner, dialog_id: Uuid) -> Result<()> {
        journal::lock(tx, dialog_id).await?;
        let dialog = Locked::read(tx, owner, dialog_id).await?;
        if !self.config.gives(&dialog.agent, Builtin::Spaces) {
            let why = "That dialog's agent cannot be in a space: its `builtins` lack \"spaces\".";
            return Err(StoreError::Invalid(why.into()));
        }
        Ok(())
    }

    async fn admit_node(
        &self,
        tx: &mut Tx,
        space_id: Uuid,
        (name, user, acts_as): (&str, &str, Option<Uuid>),
    ) -> Result<()> {
        let (count, rival): (i64, Option<String>) = sqlx::query_as(
            "SELECT count(*), min(name) FILTER (
                 WHERE name = $2 OR (user_name = $3 AND acts_as IS NOT DISTINCT FROM $4))
             FROM nodes WHERE space_id = $1",
        )
        .bind(space_id)
        .bind(name)
        .bind(user)
        .bind(acts_as)
        .fetch_one(&mut **tx)
        .await?;
        let most = self.config.spaces.nodes;
        match rival {
            Some(rival) => Err(StoreError::Invalid(format!(
                "The node {rival:?} already has that name, user or dialog."
            ))),
            None if count >= most.into() => {
                Err(StoreError::full(format!("A space may have {most} nodes.")))
            }
            None => Ok(()),
        }
    }

    /// A user goes with their agents and tokens.
    pub async fn remove_node(&self, owner: &Owner, space_id: Uuid, node_id: Uuid) -> Result<()> {
        let mut tx = self.begin_locked(space_id).await?;
        let Seat { maker, .. } = seat(&mut *tx, &in_person(owner), space_id).await?;
        let sql = "SELECT user_name, kind FROM nodes WHERE id = $1 AND space_id = $2";
        let found =
            sqlx::query_as(sql).bind(node_id).bind(space_id).fetch_optional(&mut *tx).await?;
        let (user, kind): (String, NodeKind) = found.ok_or(StoreError::NotFound)?;
        if user != owner.user && maker != owner.user {
            return Err(only_the_maker("remove another's node"));
        }
        if user == maker && kind == NodeKind::User {
            return Err(StoreError::Invalid("Its maker cannot leave a space. Delete it.".into()));
        }
        sqlx::query("DELETE FROM nodes WHERE space_id = $1 AND (id = $2 OR user_name = $3)")
            .bind(space_id)
            .bind(node_id)
            .bind((kind == NodeKind::User).then_some(user))
            .execute(&mut *tx)
            .await?;
        Ok(tx.commit().await?)
    }

    /// The outside agent that has this token.
    pub async fn node_holder(&self, hash: SecretHash) -> Result<Option<Member>> {
        let sql = "SELECT id, tenant, user_name FROM nodes WHERE digest = $1";
        let found: Option<(Uuid, String, String)> =
            sqlx::query_as(sql).bind(hash).fetch_optional(&self.pool).await?;
        Ok(found.map(|(id, tenant, user)| Member {
            owner: Owner { tenant, user },
            part: Part::Outside(id),
        }))
    }
}
