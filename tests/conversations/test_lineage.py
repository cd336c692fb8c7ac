"""Forks, reverts and rollbacks."""

from inspector.model import Speaker
from tests.homes import assistant, injected, memory_block, rolled_back, tool, user
from tests.rollouts import A, B, C, D, append, conversations, database, lines, meta, typed, write


def said(cache, thread_id):
    turns = cache.turns(thread_id)
    assert [turn.number for turn in turns] == list(range(1, len(turns) + 1))
    return [(t.text, t.inherited_from, t.withdrawn) for t in turns if t.speaker is Speaker.USER]


def base(key, end):
    return {"history_base": {"thread_id": key, "end_ordinal_exclusive": end}}


def test_a_legacy_forks_copied_turn_counts_once_also_in_a_fork_of_a_fork(home):
    first, second = [*memory_block("v1"), *user("Use pytest."), *assistant("Yes.")], user("Now lint.")
    write(home, A, lines(meta(A), first, user("Only in the parent.")))
    write(home, B, lines(meta(B), meta(A), first, second, minute=30))
    write(home, C, lines(meta(C, forked_from_id=B), meta(B), meta(A), first, second, user("Ship."), minute=45))
    cache = conversations(home)
    assert said(cache, C) == [("Use pytest.", A, False), ("Now lint.", B, False), ("Ship.", None, False)]
    assert cache.turns(C)[1].time == cache.turns(A)[1].time
    assert (cache.thread(B).id, cache.thread(B).forked_from) == (B, A)
    assert cache.index().turns == 5
    assert [turn.thread_id for turn in cache.typed(["pytest"])] == [A]
    assert [block.thread_id for block in cache.memory_blocks()] == [A]
    assert cache.asked >= {A, B, C}


def test_saying_it_again_in_a_fork_is_no_copy(home):
    past = [*user("Use pytest."), *tool("pytest", "ok")]
    write(home, A, lines(meta(A), past))
    fork = write(home, B, lines(meta(B, forked_from_id=A), meta(A), past))
    cache = conversations(home)
    assert all(turn.inherited_from == A for turn in cache.turns(B))
    append(fork, lines(injected("<environment_context>"), user("Use pytest.")))
    assert said(cache, B) == [("Use pytest.", A, False), ("Use pytest.", None, False)]


def test_forks_of_a_deleted_thread_still_tell_copies_apart_and_find_them_once(home):
    def task(turn_id):
        return [("event_msg", {"type": "task_started", "turn_id": turn_id})]

    for fork in (B, C):
        write(home, fork, lines(meta(fork), meta(A), task(A), user("Use pytest."), task(D), user("Mine.")))
    cache = conversations(home)
    assert said(cache, B) == [("Use pytest.", A, False), ("Mine.", None, False)]
    cache.index()
    assert len(cache.typed(["pytest"])) == 1


def test_a_fork_of_a_subagent_does_not_make_its_prompt_the_users(home):
    write(home, A, lines(meta(A, thread_source="subagent"), user("Be exhaustive.")))
    write(home, B, lines(meta(B, forked_from_id=A), meta(A), user("Be exhaustive."), user("Thanks.")))
    assert said(conversations(home), B) == [("Thanks.", None, False)]


def test_a_paginated_fork_inherits_up_to_its_cut(home):
    write(home, A, lines(meta(A), typed("one"), typed("two"), typed("not inherited"), first=0))
    write(home, B, lines(meta(B, forked_from_id=A, **base(A, 5)), typed("three"), typed("left"), first=5))
    write(home, C, lines(meta(C, forked_from_id=B, **base(B, 8)), typed("four"), first=8))
    cache = conversations(home)
    assert said(cache, C) == [("one", A, False), ("two", A, False), ("three", B, False), ("four", None, False)]
    assert [turn.text for turn in cache.window(C, 2, 2)] == ["two", "three"]
    assert [(turn.thread_id, turn.number) for turn in cache.typed(["four"])] == [(C, 4)]
    assert [child.id for child in cache.children(A)] == [B]


def test_a_revert_withdraws_what_is_past_the_cut(home):
    write(home, A, lines(meta(A), typed("one"), typed("mud"), first=0))
    write(home, f"{A}_{B}", lines(meta(A, **base(A, 3)), typed("meadow"), typed("marsh"), first=3))
    write(home, f"{A}_{C}", lines(meta(A, **base(B, 6)), typed("moor"), first=6))
    write(home, D, lines(meta(D, forked_from_id=A, **base(C, 9)), first=9))
    cache = conversations(home)
    assert [(text, gone) for text, _, gone in said(cache, A)] == [
        *[("one", False), ("mud", True), ("meadow", False), ("marsh", True), ("moor", False)]
    ]
    assert said(cache, D) == [("one", A, False), ("meadow", A, False), ("moor", A, False)]
    assert {thread.id for thread in cache.threads()} == {A, D}


def test_the_state_database_names_the_segment_in_use(home):
    write(home, A, lines(meta(A), typed("one"), first=0))
    current = write(home, f"{A}_{B}", lines(meta(A, **base(A, 3)), typed("kept"), first=3))
    write(home, f"{A}_{C}", lines(meta(A, **base(A, 3)), typed("abandoned"), first=3))
    database(home.path / "state_5.sqlite", threads=[{"id": A, "rollout_path": f"C:\\old\\{current.name}"}])
    assert [text for text, _, gone in said(conversations(home), A) if not gone] == ["one", "kept"]


def test_a_rollback_withdraws_whole_exchanges_even_when_it_comes_later(home):
    path = write(home, A, lines(meta(A), user("one"), assistant("1"), user("two"), tool("ls", "x"), assistant("2")))
    cache = conversations(home)
    assert not any(turn.withdrawn for turn in cache.turns(A))
    append(path, lines(rolled_back(), user("three")))
    assert [turn.withdrawn for turn in cache.turns(A)] == [False, False, True, True, True, True, False]
    append(path, lines(rolled_back(9), user("four")))
    assert [turn.text for turn in cache.turns(A) if not turn.withdrawn] == ["four"]


def test_a_subagents_copied_lines_are_inherited(home):
    about = {"parent_thread_id": A, "thread_source": "subagent", "subagent_history_start_ordinal": 3}
    write(home, B, lines(meta(B, **about), meta(A), memory_block("v1"), typed("Count."), first=0))
    cache = conversations(home)
    assert [turn.inherited_from for turn in cache.turns(B)] == [A, None]
    assert cache.memory_blocks() == []


def test_threads_that_name_each_other_as_their_past_end(home):
    write(home, A, lines(meta(A, **base(B, 9)), typed("one"), first=0))
    write(home, B, lines(meta(B, **base(A, 9)), typed("two"), first=0))
    write(home, C, lines(meta(C, forked_from_id=D), user("three")))
    write(home, D, lines(meta(D, forked_from_id=C), user("four")))
    cache = conversations(home)
    assert [len(cache.turns(each)) for each in (A, B, C, D)] == [2, 2, 1, 1]
