//! Redaction. Every secret here is made up, and keys are put together so that scanners do not take them for real.

use std::borrow::Cow;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tierwise::internal::redact;

/// Checks that in each text just the secret, put in place of `§`, is masked.
fn masks(secret: &str, texts: &[&str]) {
    for text in texts {
        assert_eq!(redact(&text.replace('§', secret)), text.replace('§', "[redacted]"), "{secret}");
    }
}

#[test]
fn keys_are_known_by_their_shape() {
    let prefixed = ["sk-ant-api03-", "ghp_", "github_pat_", "xoxb-", "AKIA", "AIza", "sk_live_"]
        .map(|prefix| format!("{prefix}0000EXAMPLE00000"));
    let unprefixed = [
        "eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln",
        "q7Zk2LmX9vB4nR8tYw3Hc6Jd1Fs5",
        "wJ4lrXU/nF3MI+K7MDeNG/bPxR9iCYq2Zk7LmX9v",
    ];
    for key in prefixed.iter().map(String::as_str).chain(unprefixed) {
        masks(key, &["§", "use § for now.", "It is §.", "client(\"§\")", "密钥是§请保密", "a\\n§"]);
    }
}

#[test]
fn values_are_known_by_their_names() {
    let certain = [
        "DB_PASSWORD=§ npm start",
        "export API_TOKEN='§'",
        "STRIPE_KEY=§",
        "{\"clientSecret\": \"§\", \"id\": 7}",
        "{\\\"password\\\":\\\"§\\\"}",
        "password = \"§\"",
        "  password: §\n  user: app",
        "mysql --password § shop",
        "mysql -u root -p§ shop",
        "Server=db;Password=§;Pooling=true",
        "Authorization: Bearer §",
        "curl -H 'authorization: Basic §' -u dev:§ https://example.com",
        "redis://:§@cache:6379/0",
        "my password is §",
        "My password is §, can you log in?",
    ];
    masks("swordfish", &certain);
    masks("hunter2!x", &certain);
    masks(
        "a1b2c3d4",
        &[
            "api_key: §",
            "--token §",
            "the token is § now",
            "https://example.com/?access_token=§&page=2",
            "密码是§",
            "the api key is §",
        ],
    );
    masks("correct horse battery", &["passphrase: \"§\""]);
    masks("p@ssw0rd", &["postgres://app:§@db/shop"]);
}

#[test]
fn passwords_are_known_in_sql_and_in_clients_options() {
    let texts = [
        "Server=db;Uid=app;Pwd=§;",
        "DRIVER={ODBC};PWD=§;UID=sa",
        "CREATE USER 'app'@'%' IDENTIFIED BY '§';",
        "alter user app identified with caching_sha2_password by \"§\"",
        "ALTER USER scott IDENTIFIED BY §;",
        "CREATE ROLE app WITH LOGIN ENCRYPTED PASSWORD '§' VALID UNTIL 'infinity'",
        "create user app with password '§';",
        "SET PASSWORD FOR app = PASSWORD('§')",
        "docker login -u dev -p § registry.example.com && docker run -p 80:80 web",
        "helm registry login example.com \\\n  -p '§'",
        "redis-cli -h cache -a § ping",
        "redis-cli --pass § ping",
        "sshpass -p § ssh -p 22 host.example",
        "mongosh -u app -p §",
        "mariadb-dump -p'§' shop",
        "sqlcmd -S db -U sa -P \"§\"",
        "ldapsearch -D cn=admin -w §",
        "unzip -P § a.zip",
        "keytool -list -storepass §",
        "openssl rsa -passin pass:§",
    ];
    masks("swordfish", &texts);
    masks("Tr0ub4dor!3", &texts);
}

#[test]
fn labels_are_known_in_markup_and_prose() {
    let texts = [
        "**Password:** §",
        "- **Password**: `§`",
        "<password>§</password>",
        "<wsse:Password>§</wsse:Password>",
        "<apiKey>§</apiKey>",
        "<add key=\"DbPassword\" value=\"§\" />",
        "<key>Password</key>\n<string>§</string>",
        "- name: DB_PASSWORD\n  value: §",
        "Password:\n§\nThanks",
        "Password:\r\n\r\n§",
        "password: “§”",
        "the password is ‘§’, I think",
        "the password for the staging db is §",
        "The password for admin@example.com is §, try it",
        "password for root: §",
    ];
    masks("swordfish", &texts);
    masks("Tr0ub4dor!3", &texts);
    masks("a1b2c3d4", &["| API token | § |", "api_key:\n  §\n", "the token for the bot is § now", "user=app pass=§"]);
}

#[test]
fn an_address_loses_its_password_or_token() {
    masks("ab/cd+ef", &["postgres://app:§@db:5432/shop", "amqps://app:§@queue"]);
    masks("0123456789abcdef0123", &["https://§@example.com/shop.git", "https://§:x-oauth-basic@example.com"]);
}

#[test]
fn card_numbers_are_known_by_their_check_digit() {
    for number in ["4111111111111111", "4111 1111 1111 1111", "5555-5555-5555-4444", "3782 822463 10005"] {
        masks(number, &["§", "charge §.", "{\"pan\":\"§\"}", "card § 12/30"]);
    }
}

#[test]
fn a_private_key_goes_whole_even_when_cut_short() {
    let (begin, end) = (["-----BEGIN RSA", "PRIVATE KEY-----"].join(" "), "-----END RSA PRIVATE KEY-----");
    masks(&format!("{begin}\nabc\ndef\n{end}"), &["before\n§\nafter", "§ And then"]);
    masks(&format!("{begin}\nabc"), &["before §"]);
}

#[test]
fn ordinary_text_is_left_alone() {
    let texts = [
        "The password is wrong and the token is expired. Fix the password reset flow.",
        "the password is hashed, so add a password field",
        "let token = lexer.next_token(); if token == other { Token::Name }",
        "fn login(password: &str, token: Option<String>)",
        "interface Login { password: string; secret: Buffer }",
        "connect(password=password, token=self.token)",
        "password = os.environ[\"DB_PASSWORD\"]",
        "API_TOKEN=$TOKEN PASSWORD=${PASSWORD} api_key=<your key> max_tokens=100000",
        "git log 44ed3e1edcff3e11ac724417d01e7baa2da81e22..HEAD",
        "550e8400-e29b-41d4-a716-446655440000",
        "TestParseV2Manifest_WithUtf8BomAndCrlf2 convertBase64ToUint8ArrayV2",
        "/Users/dev/Work/shop2/src/components/V2/Cart3dView.tsx",
        "https://example.com:8080/a@b and git@example.com:shop/api.git",
        "sk-learn-compatible-estimators, docker run -u 1000:1000, mkdir -pv a",
        "PWD=/home/dev/shop; pwd = os.getcwd(); 12 pass, pass: 3",
        "The bug was identified by Sam. The password for new users is missing.",
        "if not password:\n    raise\npassword:\n  type: string",
        "mysql -u root -p shop; redis-cli -p 6380; docker run -p 8080:80 -a stdout web; mkdir -p login",
        "ssh://git@example.com/a and https://example.com/@scope/pkg and http://[::1]:80/a@b",
        "4111111111111112 1766741234567 0.4111111111111111 2026-01-02 300 400 500 600 700",
        "usage: login <password> then <token>",
        "src/auth/token.rs:120:15 tests/test_auth.py::test_token FAILED",
    ];
    for text in texts {
        assert!(matches!(redact(text), Cow::Borrowed(_)), "{}", redact(text));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_key_is_masked_after_any_text(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..60)) {
        let text = format!("{}\nghp_{}", pieces.concat(), "0000EXAMPLE00000");
        prop_assert!(!redact(&text).contains("EXAMPLE"));
    }
}

const PIECES: &[&str] = &[
    "password",
    "token",
    "Authorization",
    "Bearer ",
    "key",
    "-u",
    "mysql ",
    "-p",
    "http://",
    "-----BEGIN",
    " PRIVATE KEY",
    "-----END",
    " is ",
    " ",
    "=",
    ":",
    "@",
    "\"",
    "'",
    "\\",
    "/",
    "é",
    "密码",
    "日本語日本語日本語日本語日本語日本語日本語",
    "a1",
    "<",
    ">",
    "</",
    "“",
    " for ",
    "IDENTIFIED BY ",
    "login ",
    "4111 ",
    "\n",
];
