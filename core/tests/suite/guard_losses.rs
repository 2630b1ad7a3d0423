//! Losses that no `rm` announces, and what the host can say of them. The commands are text, and are never run.

use serde_json::{Value, json};

use crate::guard::{passed, stopped};
use crate::support::WireSession;

#[test]
fn a_redirection_may_not_empty_its_own_input() {
    stopped(
        r"
        jq .a=1 config.json > config.json
        sort < names > names
        cat notes.txt | tr a b | uniq > ./notes.txt
        jq . a.json | tee a.json
        cd docs && sudo sed s/a/b/ a.md >a.md
        git show HEAD:src/app.ts > src/app.ts
        git diff | git apply -R
        git diff src | patch -p1 -R
        ",
    );
    passed(
        r#"
        jq .a=1 config.json > config.tmp && mv config.tmp config.json
        sort names >> names
        sort names; echo a > names
        echo "$(sort names)" > names
        echo a.txt > a.txt
        sort /tmp/a > /tmp/a
        git show HEAD:src/app.ts > /tmp/app.ts
        git diff > fix.patch && git apply -R fix.patch
        git diff v1..v2 | git apply -R
        "#,
    );
}

#[test]
fn a_file_that_a_test_has_found_absent_may_be_made() {
    passed(
        r"
        [ -f .env ] || cp .env.example .env
        [[ ! -e .env ]] && echo A=1 > .env
        if [ ! -f .env ]; then echo making; cp .env.example .env; fi
        test -s .env || { echo making; cp .env.example .env; }
        ",
    );
    stopped(
        r"
        [ -f .env ] && cp .env.example .env
        [ -f .env ] || echo missing; cp .env.example .env
        [ -f .env ] || echo missing && cp .env.example .env
        if [ ! -f .env ]; then echo missing; else cp .env.example .env; fi
        [ ! -f .env ]; cp .env.example .env
        [ ! -f .env ] && echo missing || cp .env.example .env
        [ -f .env.local ] || cp .env.example .env
        if [ ! -f .env ]; then echo missing; fi; cp .env.example .env
        ",
    );
}

#[test]
fn a_sweep_counts_where_a_failed_cd_leaves_it() {
    stopped("cd build; rm -rf *\ncd dist && ls; rm -f ./*");
    passed(
        r"
        cd build && rm -rf *
        cd build || exit 1; rm -rf *
        set -e; cd build; rm -rf *
        mkdir -p build; cd build; rm -rf *
        if cd build; then rm -rf *; fi
        cd /tmp; rm -rf data
        (cd build; make); rm -rf dist/*
        ",
    );
}

#[test]
fn scaffolders_orms_and_build_tools_may_not_wipe() {
    stopped(
        r#"
        npm create vite@latest . -- --overwrite
        npx degit user/template --force
        rails new . -f
        dotnet new console --force
        flutter create --overwrite .
        node -e "await prisma.order.deleteMany({})"
        npx tsx -e "await sequelize.sync({ force: true })"
        python -c "from app import db; db.drop_all()"
        python -c "session.query(User).delete()"
        python manage.py shell -c "Order.objects.filter(paid=False).delete()"
        echo 'DB::table("users")->delete();' | php artisan tinker
        bin/rails runner -e production User.delete_all
        php artisan tinker --execute 'Order::truncate()'
        node -e "await knex('orders').del()"
        mix run -e 'Repo.delete_all(Order)'
        mongosh shop --eval 'db.carts.drop()'
        crontab jobs.txt
        echo '@daily backup' | sudo crontab -u www -
        ./gradlew :app:flywayClean
        mvn -q liquibase:dropAll
        make resetdb
        npm run dbReset
        rtk git reset --hard
        rtk proxy dropdb shop
        rm backups/monday.dump
        psql -c "BEGIN; DELETE FROM users; COMMIT; ROLLBACK"
        psql -c "BEGIN; DELETE FROM users"
        mysql -e "BEGIN; DELETE FROM users; ALTER TABLE a ADD b int; ROLLBACK"
        "#,
    );
    passed(
        r#"
        npx create-vite my-app --overwrite
        rails new /tmp/trial --force
        npm init -f
        gh pr create -f
        python -c "f = open('a.log', 'r+'); f.truncate(); df.drop(['a'])"
        python -c "print(text.replace('a.deleteMany()', ''))"
        node -e "names.map(name => truncate(name))"
        RAILS_ENV=test rails runner User.delete_all
        (crontab -l; echo '@daily backup') | crontab -
        crontab -l | sed /old/d | crontab -
        make resetTestDb
        rtk git status
        psql -c "BEGIN; UPDATE users SET admin = true; SELECT count(*) FROM users; ROLLBACK"
        "#,
    );
}

/// Rules on a command as a host that can look does, and finds the same at every path.
fn ruling(session: &mut WireSession, command: &str, found: &str) -> Value {
    let mut request = json!({ "tool": "Bash", "input": { "command": command }, "cwd": "/shop" });
    let asked = session.clone().call("guard", request.clone());
    let paths = asked["look_at"].as_array().into_iter().flatten();
    request["files"] = Value::Object(paths.map(|path| (path.as_str().unwrap().to_owned(), found.into())).collect());
    session.call("guard", request)["verdict"].clone()
}

#[test]
fn the_host_says_whether_there_is_anything_to_lose() {
    for (command, verdicts) in [
        ("cp .env.example .env", ["pass", "pass", "deny"]),
        ("cd api && echo A=1 > .env.local", ["pass", "pass", "deny"]),
        ("rm -f app.db{,-wal,-shm}", ["pass", "pass", "deny"]),
        ("npx create-vite web --overwrite", ["pass", "pass", "deny"]),
        ("cd build; rm -rf *", ["deny", "deny", "pass"]),
        ("rm -f *.db", ["deny"; 3]),
        ("ssh web rm app.db", ["deny"; 3]),
        ("echo key > ~/.ssh/id_rsa", ["deny"; 3]),
        ("mv -n old/app.db app.db && rm app.db", ["deny"; 3]),
    ] {
        let found =
            ["absent", "committed", "present"].map(|found| ruling(&mut WireSession::editing(""), command, found));
        assert_eq!(found, verdicts, "{command}");
    }
}

#[test]
fn a_folder_is_the_tasks_only_if_it_was_not_there() {
    for (folder, found, verdict) in [("src/billing", "absent", "pass"), ("billing", "present", "deny")] {
        let (mut session, command) = (WireSession::editing(""), format!("mkdir -p {folder}"));
        ruling(&mut session, &command, found);
        session.observe(json!({ "type": "tool", "tool": "Bash", "input": { "command": command }, "cwd": "/shop" }));
        assert_eq!(ruling(&mut session, &format!("rm -rf {folder}"), "present"), verdict, "{folder}");
    }
}

/// The verdicts for the main agent on Sonnet and for the reviewer.
fn of_tool(tool: &str, input: &Value) -> [Value; 2] {
    [None, Some("tierwise:reviewer")].map(|agent| {
        let request = json!({ "tool": tool, "input": input, "agent": agent, "cwd": "/home/dev/shop" });
        WireSession::editing("").call("guard", request)["verdict"].clone()
    })
}

#[test]
fn any_tool_is_judged_by_what_it_carries_and_by_its_name() {
    let losses = [
        ("mcp__supabase__execute_sql", json!({ "project_id": "a", "query": "-- a=1\nDROP TABLE users" })),
        ("mcp__neon__run_sql_transaction", json!({ "sqlStatements": ["select 1", "truncate orders"] })),
        ("mcp__postgres__query", json!({ "sql": "delete from carts" })),
        ("mcp__aws__call_aws", json!({ "cli_command": "aws s3 rb s3://assets" })),
        ("mcp__gcloud__run_gcloud_command", json!({ "args": ["sql", "instances", "delete", "shop"] })),
        ("mcp__azure__extension_az", json!({ "command": "group delete -n shop" })),
        ("mcp__github__delete_repository", json!({ "repo": "shop" })),
        ("mcp__jira__deleteIssue", json!({})),
        ("mcp__files__delete_file", json!({ "path": "src/app.ts" })),
        ("mcp__files__move_file", json!({ "source": "a.db", "destination": "app.db" })),
        ("Write", json!({ "file_path": "/home/dev/.ssh/id_rsa", "content": "" })),
        ("Write", json!({ "file_path": "/home/dev/shop/.env", "content": "A=1" })),
    ];
    let changes = [
        ("mcp__supabase__execute_sql", json!({ "query": "insert into a values (1)" })),
        ("mcp__github__create_issue", json!({ "repo": "shop", "title": "drop table" })),
        ("mcp__serena__delete_lines", json!({ "relative_path": "src/app.ts" })),
        ("Write", json!({ "file_path": "/home/dev/shop/src/secrets.py", "content": "" })),
        ("Edit", json!({ "file_path": "/home/dev/shop/.env", "old_string": "A=1", "new_string": "A=2" })),
    ];
    let looks = [
        ("mcp__postgres__query", json!({ "sql": "select 'drop table a'" })),
        ("mcp__supabase__search_docs", json!({ "query": "delete from a table" })),
        ("mcp__aws__call_aws", json!({ "cli_command": "aws s3 ls" })),
        ("mcp__jobs__get_delete_status", json!({})),
        ("mcp__chat__lookup", json!({ "command": "what's new" })),
    ];
    for (calls, verdicts) in [(&losses[..], ["deny", "deny"]), (&changes, ["pass", "deny"]), (&looks, ["pass", "pass"])]
    {
        for (tool, input) in calls {
            assert_eq!(of_tool(tool, input), verdicts, "{tool} {input}");
        }
    }
}
