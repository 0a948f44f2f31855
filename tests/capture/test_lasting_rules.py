"""Which of a person's words may state a lasting rule."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deltadictum_capture.prompts.lasting_rules import asks_to_remember, lasting_rule

RULES = """
Always run the linter before you push.
do not commit that file
I prefer table tests here.
Can we not edit the generated client?
We use pnpm in this repo.
File a ticket for it, project: Atlas
/ship the parser - don't mock the database
No emojis in commit messages.
Every new endpoint needs a test.
Migrations go in db/migrate, not in src.
PR titles have to follow our template.
Leave the lock file alone.
Diese Datei nie einchecken.
Todos los endpoints deben tener tests.
Commits immer auf Englisch.
Il faut lancer le linter avant de pousser.
Nada de emojis nos commits.
提交信息都用英文。
コミットメッセージは英語で書くこと。
Nunca subas el archivo de claves.
Aquí usamos pnpm.
No toques las migraciones.
Verwende immer pnpm.
Bitte keine Mocks in diesen Tests.
Wir committen nie direkt auf main.
N'utilise jamais de flottants pour les montants.
Ne modifie pas les fichiers générés.
Je préfère les tests tabulaires.
Sempre rode os testes antes do commit.
Não use npm neste projeto.
Prefiro testes de tabela.
不要提交这个文件。
提交前必须运行测试。
我们用 pnpm。
コミット前に必ずテストを実行してください。
生成されたファイルは編集しないで。
このプロジェクトではpnpmを使います。
"""
REQUESTS = """
Remember this: amounts are cents.
Amounts are cents. Please remember that.
add that to CLAUDE.md
Could you put this in `tests/AGENTS.md`?
From now on, sign the commits.
Recuerda esto: los importes van en céntimos.
Añade eso a CLAUDE.md
Merk dir das.
Schreib das in die CLAUDE.md
Souviens-toi de ça.
Ajoute ça à CLAUDE.md
Lembre-se disso.
Adicione isso ao CLAUDE.md
记住这一点。
把这个加到CLAUDE.md里
これを覚えておいて。
CLAUDE.mdに追加して
"""
OTHERS = """
Fix the failing test.
Why is this never called?
I don't remember which error it was.
Don't worry about the lint for now.
The log says "never use this".
¿Por qué falla siempre este test?
Añade una página de acceso.
Es geht immer noch nicht.
Schreib einen Test für den Parser.
Ça ne marche toujours pas.
Corrige le test qui échoue.
Corrija o teste que falha.
修复这个测试。
要不要加一个测试？
このテストを直して。
非常に遅いです。
"""


def lines(text):
    return text.strip().split("\n")


def test_rules_and_requests_to_remember_count_in_seven_languages():
    assert [text for text in lines(RULES) + lines(REQUESTS) if not lasting_rule(text)] == []


def test_only_a_request_to_remember_is_one():
    assert [text for text in lines(RULES) + lines(REQUESTS) if asks_to_remember(text)] == lines(
        REQUESTS
    )


def test_tasks_questions_and_quotations_do_not_count():
    assert [text for text in lines(OTHERS) if lasting_rule(text)] == []


@pytest.mark.parametrize(
    "before",
    [
        "Here is the log:\n" + "the line of a log\n" * 3000,
        "# Plan\n\n## One\nNever stop.\n\n## Two\n" + "A step. " * 60 + "\n",
    ],
)
def test_a_request_to_remember_counts_after_any_text_and_the_texts_own_rules_do_not(before):
    assert lasting_rule(before + "Do it.") == ""
    assert "Add that to CLAUDE.md." in lasting_rule(before + "Add that to CLAUDE.md.")


def test_a_refusals_reason_counts_more_readily():
    assert lasting_rule("rebase on main first") == ""
    assert lasting_rule("rebase on main first", refusal=True) == "rebase on main first"
    assert lasting_rule("what is this for?", refusal=True) == ""


def test_only_the_rule_is_kept_and_without_its_secret():
    text = "My sister visits on Friday. Always set DB_PASSWORD=hunter2 first. Bye!"

    assert lasting_rule(text) == "Always set DB_PASSWORD=[redacted] first."


@given(st.text() | st.text("always never'`\"<>/.:?。\n-*"), st.booleans())
def test_any_text_can_be_read(text, refusal):
    assert len(lasting_rule(text, refusal=refusal)) <= 200
