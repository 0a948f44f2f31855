def test_the_server_ends_quietly_when_its_editor_goes(project):
    assert project.dd("lsp").stderr == ""
