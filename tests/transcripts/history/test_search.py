import random
from dataclasses import replace

import pytest
from django.db import OperationalError, connection

from core import accounts, scrubbing
from core.models import Account, Conversation, Project
from sessions_app import naming
from sessions_app.models import Session
from transcripts.models import MaskingPass, ScanCursor
from transcripts.search import titles
from transcripts.search.indexing import INDEX, PIECE_CHARS

KEY = "sk-ant-api03-" + "madeup" * 6


def test_paths_identifiers_and_cjk_text_are_found(chat, scan, search):
    chat.user("Why does getUserById fail in the Café?").assistant(
        "请检查数据库连接。ログイン画面が壊れた 서버가"
    )
    chat.call("Bash", "E1234 at src/billing/tax_rate.py:88", command="pytest -k refund_window")
    scan()

    expected = {
        "user": [
            "getUserById",
            "getuserbyid",
            "UserById",
            "getUser",
            "cafe",
            "CAFÉ",
            "cafe\u0301",
            "fail why",
        ],
        "assistant": ["数据库", "连接", "库", "ログイン", "画面", "서버"],
        "tool_call": ["refund_window", "refund", "pytest -k", "wind"],
        "tool_result": ["src/billing/tax_rate.py", "tax_rate.py:88", "billing", "e1234", '"E1234 at src"'],
    }
    for kind, queries in expected.items():
        for query in queries:
            (hit,) = search(query)
            assert (hit["kind"], hit["claude_session_id"], bool(hit["marks"])) == (kind, chat.sid, True), (
                query
            )
    for query in ["据数", "billing/src", '"fail why"', '"wind"', "refund missing"]:
        assert search(query) == [], query


def test_a_hit_has_a_snippet_and_leads_to_its_message(chat, scan, search, get):
    agent = chat.user("Start").sub_agent("Look around")
    agent.assistant("padding " * 500 + "the 😀 Needle\nis here " + "padding " * 500)
    scan()

    (hit,) = search("needle")
    assert "Needle is here" in hit["snippet"]
    assert len(hit["snippet"]) < 250
    assert [hit["snippet"][start:end] for start, end in hit["marks"]] == ["Needle"]
    assert (hit["title"], hit["agent_id"]) == ("Start", agent.agent_id)
    assert "Needle" in get(f"{chat.url}/messages/{hit['message_id']}", agent=agent.agent_id)["text"]


def test_quotes_and_operators_are_text(chat, scan, search, admin):
    chat.user("cats AND dogs NOT NEAR birds").user("cats alone").user("it's 100% a:b")
    scan()

    assert len(search("cats NOT dogs")) == len(search("it's 100% a:b")) == len(search('"dogs')) == 1
    assert search("alone OR dogs") == search("") == search("*") == []
    dice = random.Random(4)
    pieces = [*"\"'*^():-+&|!<>\\%_{}$?;. \t\x1f\u0301", "NEAR", "cats", "数", "İ", "ß", "²", "x" * 60]
    for _ in range(150):
        search("".join(dice.choices(pieces, k=dice.randint(1, 8))))
    for query in ({"q": "a\0b"}, {"q": "x" * 501}, {"q": "x", "kind": "shout"}, {"q": "x", "since": "soon"}):
        assert admin.get("/api/search", query).status_code == 400


def test_a_phrase_is_found_after_hundreds_of_its_first_word(chat, scan, search):
    chat.call("Bash", "".join(f"src/file{number}.py\n" for number in range(2000)) + "y" * 3000, command="ls")
    scan()

    assert len(search("src/file1999.py")) == 1


def test_a_beginning_finds_its_words_whether_they_are_few_or_many(chat, scan, search):
    for word in ("walru", "walrus", "walrusé", "walrv", *(f"otter{number}" for number in range(60))):
        chat.user(f"a {word}")
    scan()

    counts = [len(search(query, limit=200)) for query in ("walru", "a/walrus", "otter", "otter5", "zzzz")]
    assert counts == [3, 2, 60, 11, 0]


def test_hits_come_newest_first_in_pages(new_chat, scan, get):
    for day in ("02", "03", "01"):
        new_chat(day=f"2026-03-{day}").user(f"walrus {day}a").assistant(f"walrus {day}b")
    scan()

    first = get("/api/search", q="walrus", limit=4)
    second = get(first["next"])
    snippets = [hit["snippet"][-3:] for hit in first["results"] + second["results"]]
    assert (snippets, second["next"]) == (["03b", "03a", "02b", "02a", "01b", "01a"], None)


def test_filters_narrow_history_and_search_alike(new_chat, scan, search, listed, admin, tmp_path):
    """The two folders share one encoded name."""
    folders = [tmp_path / "a-b", tmp_path / "a/b"]
    for folder in folders:
        folder.mkdir(parents=True)
    old = new_chat(folders[0], day="2026-01-10").user("walrus")
    new = new_chat(folders[1], day="2026-02-10").assistant("walrus")
    other = admin.post("/api/accounts", {"name": "other", "config_dir": str(tmp_path / "other")}).json()
    foreign = type(old)(tmp_path / "other", day="2026-03-10").user("walrus")
    scan()
    project = admin.post("/api/projects", {"path": str(folders[0])}).json()
    Conversation.objects.filter(pk=new.sid).update(persona_id="developer")
    scan()

    assert old.path.parent == new.path.parent
    for filters, chats in [
        ({"project": ""}, [foreign, new, old]),
        ({"project": project["id"]}, [old]),
        ({"folder": str(folders[1])}, [new]),
        ({"account": other["id"]}, [foreign]),
        ({"persona": "developer"}, [new]),
        ({"conversation": old.sid}, [old]),
        ({"since": "2026-02-01", "until": "2026-03-01"}, [new]),
    ]:
        found = [hit["claude_session_id"] for hit in search("walrus", **filters)]
        assert found == listed(**filters) == [chat.sid for chat in chats], filters
    assert [hit["claude_session_id"] for hit in search("walrus", kind="assistant,thinking")] == [new.sid]


def test_secrets_are_masked_in_the_index_the_views_and_the_export(chat, scan, search, get, exported):
    chat.user(f"Use {KEY} please").record("ai-title", aiTitle=f"About {KEY}")
    chat.call("Write", f"token={KEY}", file_path=f"/{KEY}", content=f"KEY={KEY}")
    chat.sub_agent(f"Try {KEY}")
    scan()

    entries = get(f"{chat.url}/messages")["results"]
    shown = [
        search("please"),
        get("/api/claude-sessions"),
        entries,
        get(f"{chat.url}/messages/{entries[1]['id']}", result=entries[2]["id"]),
        get(f"{chat.url}/prompts"),
        get(f"{chat.url}/agents"),
        exported(chat),
    ]
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM transcript_text")
        shown.append(cursor.fetchall())
    for answer in map(str, shown):
        assert "madeup" not in answer
        assert "sk-ant-[masked]" in answer
    assert search(KEY) == []


def test_long_output_is_found_to_its_end_and_once(chat, scan, search, get):
    filler = "walrus " * (PIECE_CHARS // 7 - 1)
    path = chat.side_file("tool-results/big.txt", f"{filler}across the seam {filler * 2}beyond")
    chat.user("walrus").call("Bash", "Too large", noted={"persistedOutputPath": str(path)}, command="make")
    chat.assistant("early " + "x " * 30_000 + "late")
    scan()

    assert [len(search(typed)) for typed in ('"across the seam"', "beyond", "early late")] == [1, 1, 1]
    assert [hit["kind"] for hit in search("walrus")] == ["tool_result", "user"]
    first = get("/api/search", q="walrus", limit=1)
    assert [hit["kind"] for hit in first["results"] + get(first["next"])["results"]] == [
        "tool_result",
        "user",
    ]


@pytest.mark.parametrize(
    ("typed", "said", "marked"),
    [
        ("2.14.3", "Released v2.14.3 today", "2.14.3"),
        ("v2.14.3", "Released 2.14.3 today", "2.14.3"),
        ("3.11", "Run python3.11 now", "3.11"),
        ("1.2.0", "Try 1.2.0rc1", "1.2.0"),
        ("lodz", "Flights to Łódź today", "Łódź"),
        ('"to lodz today"', "Flights to Łódź today", "to Łódź today"),
        ("Łódź", "Flights to Lodz", "Lodz"),
        ("strasse", "Große Æther Straße 5", "Straße"),
        ("tromso", "TROMSØ", "TROMSØ"),
    ],
)
def test_another_spelling_is_found_and_marked(chat, scan, search, typed, said, marked):
    chat.user(said)
    scan()

    (hit,) = search(typed)
    assert (hit["snippet"], [said[start:end] for start, end in hit["marks"]]) == (said, [marked])


def test_a_title_is_found_first_and_follows_a_rename(new_chat, scan, search, get, admin, tmp_path):
    chat = new_chat().user("hello").record("ai-title", aiTitle="Quarterly refunds")
    new_chat().user("refunds")
    scan()

    first = get("/api/search", q="refunds", limit=1)
    title, message = first["results"] + get(first["next"])["results"]
    assert (title["kind"], title["snippet"], message["kind"]) == ("title", "Quarterly refunds", "user")
    assert get(f"{chat.url}/messages/{title['message_id']}")["text"] == "hello"
    assert search("quarterly", kind="user") == search("quarterly", since="2027-01-01") == []

    session = Session.objects.create(
        project=Project.objects.create(path=tmp_path), claude_session_id=chat.sid
    )
    admin.patch(f"/api/sessions/{session.pk}", {"title": "Annual returns"})
    assert (search("quarterly"), len(search("annual"))) == ([], 1)
    admin.post(f"{chat.url}/trash", {"force": True})
    assert search("annual") == []


def indexed_text():
    return " ".join(document.text for document in INDEX.documents())


def test_a_stored_secret_is_masked_even_in_what_was_indexed_before(chat, scan, search, get, admin, exported):
    chat.user("Log in with tapir&crumpet").call("Bash", "DB_PASSWORD=quokka99 tapir%26crumpet", command="env")
    scan()
    assert "quokka99" not in indexed_text() + exported(chat)
    assert search("tapir")

    assert admin.post("/api/vault", {"name": "Shop", "secret": "tapir&crumpet"}).status_code == 201

    assert search("tapir") == []
    assert "tapir" not in str(search("log")[0]["snippet"]) + exported(chat)
    scan()
    chat.assistant("Done with tapir&crumpet")
    scan()
    assert "tapir" not in indexed_text() + str(get(chat.url)) + str(list(ScanCursor.objects.values()))
    assert [hit["snippet"] for hit in search("log")] == ["Log in with [masked]"]
    assert scrubbing.is_due()


def test_a_secret_in_a_sessions_title_is_masked_in_history_and_search(chat, scan, search, get, admin):
    task = "Log in with DB_PASSWORD=quokka99 or tapir&crumpet"  # a launch's task becomes its title
    chat.user(f"{task} today")
    scan()
    naming.name_conversation(chat.sid, f"{task} (fork)")

    def shown():
        return str([titles.INDEX.documents(), search("log"), get(chat.url)])

    assert "quokka99" not in shown()
    admin.post("/api/vault", {"name": "Shop", "secret": "tapir&crumpet"})
    scan()
    assert "tapir" not in shown()
    assert [hit["kind"] for hit in search("fork")] == ["title"]


def test_a_sessions_title_loses_a_new_secret_even_if_the_first_try_fails(
    chat, scan, admin, tmp_path, monkeypatch
):
    session = Session.objects.create(
        project=Project.objects.create(path=tmp_path), claude_session_id=chat.sid, title=naming.PLAIN_AGENT
    )
    chat.user("Log in with tapir&crumpet")
    scan()
    session.refresh_from_db()
    assert session.title == "Log in with tapir&crumpet"

    def fail(news):
        raise OperationalError("database is locked")

    admin.post("/api/vault", {"name": "Shop", "secret": "tapir&crumpet"})
    with monkeypatch.context() as patched:
        patched.setattr(naming, "follow_titles", fail)
        scan()
    scan()

    session.refresh_from_db()
    assert session.title == "Log in with [masked]"


def test_a_word_that_stands_in_for_a_local_models_key_is_not_masked(chat, scan, search):
    env = {"ANTHROPIC_AUTH_TOKEN": "ollama", "ANTHROPIC_API_KEY": "tapir-42", "DB_PASSWORD": "swordfish"}
    accounts.save(actor="test", account=Account.objects.get(), env=env)
    chat.user("Start ollama with tapir-42 and swordfish")
    scan()

    assert [hit["snippet"] for hit in search("start")] == ["Start ollama with [masked] and [masked]"]


@pytest.mark.parametrize("is_only_archived", [False, True])
def test_an_index_of_the_first_release_is_made_again(chat, scan, search, is_only_archived):
    chat.user("DB_PASSWORD=quokka99 in Łódź")
    scan()
    INDEX.add(replace(document, text="DB_PASSWORD quokka99") for document in INDEX.documents())
    ScanCursor.objects.filter(reader="search").update(version=1)
    MaskingPass.objects.all().delete()
    if is_only_archived:
        chat.vanish()

    scan()

    assert (len(search("lodz")), "quokka99" in indexed_text(), scrubbing.is_due()) == (1, False, True)


def test_bytes_that_a_database_dislikes_stop_nothing(new_chat, scan, search, get, listed):
    odd = (
        new_chat().user("nul\0inside \ud83d half").call("Ba\0sh", "\x1b[31mred\x1b[0m\0\udc00", command="\0")
    )
    odd.raw(b'not json\n[1]\n{"type":"user","message":{"content":"bad \xff byte"}}\n')
    odd.record("user", message=7).record("novelty").record(
        "assistant", message={"content": [3, {"text": {}}]}
    )
    odd.user("afterwards", timestamp="yesterday", gitBranch="\0")
    later = new_chat().user("unharmed")
    scan()

    for word in ("inside", "half", "red", "byte", "afterwards", "unharmed"):
        assert len(search(word)) == 1, word
    assert set(listed()) == {odd.sid, later.sid}
    assert get(f"{odd.url}/messages")["unreadable_lines"] == 2


def test_the_index_follows_a_file_that_grows_or_is_replaced(chat, scan, search):
    chat.user("first")
    scan()
    chat.user("second").raw(b'{"type":"user","message":{"content":"thi')
    scan()
    chat.raw(b'rd"}}\n')
    scan()
    assert [len(search(word)) for word in ("first", "second", "third")] == [1, 1, 1]

    chat.path.unlink()
    chat.user("fourth")
    scan()
    assert [len(search(word)) for word in ("first", "fourth")] == [0, 1]


def test_a_renamed_session_names_its_conversation_even_after_it_is_deleted(
    new_chat, tmp_path, scan, admin, get, search
):
    chat = new_chat(tmp_path / "shop/src").user("okapi")
    project = Project.objects.create(name="Shop", path=tmp_path / "shop")
    session = Session.objects.create(project=project, claude_session_id=chat.sid)
    scan()

    assert admin.patch(f"/api/sessions/{session.pk}", {"title": "Quarterly sales"}).status_code == 200
    session.delete()

    (hit,) = search("okapi")
    assert (get(chat.url)["title"], hit["title"], hit["project_name"]) == (
        "Quarterly sales",
        "Quarterly sales",
        "Shop",
    )
