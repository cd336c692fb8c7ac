"""The settings and developer instructions on the page "What Codex sees"."""


def test_developer_instructions_and_their_settings_are_shown(open_window, home):
    home.summary("Use metric units.")
    settings = 'developer_instructions = "<b>briefly</b>."\nfeatures.memories = true\nmemories.max_unused_days = 999'
    (home.path / "config.toml").write_text(settings)
    ui = open_window(home.path, page="sees")
    ui.click_row("Developer instructions")
    assert ui.shows("<b>briefly</b>.")
    ui.click_row("User settings")
    assert ui.shows("Codex uses 365")
