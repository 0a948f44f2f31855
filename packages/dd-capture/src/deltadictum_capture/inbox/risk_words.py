"""The words that make a sentence risky when they come together, in any order.

English keeps its word order, so `risks` has phrases for it. In the other six languages the verb may
come first or last. Each risk here is a list of recipes, and a recipe is patterns that one sentence
must all match. Text is in lower case and without accents.
"""

_FETCH = (
    r"\b(?:descarg|baj[ae]\b|telecharg|baix[ae]|lade\b|herunter|runterlad)|下载|下載|ダウンロード"
)
_RUN = (
    r"\b(?:ejecut|execut|corr[ae]|lanc?[ez]|rod[ae]|fuhre\b|ausfuhr|starte)"
    r"|执行|執行|运行|運行|実行"
)
_SKIP = (
    r"\b(?:omit[ae]\b|salta|salte\b|desactiv|desativ|deshabilit|desabilit|ignor(?:a|e[rz]|ier)|saute"
    r"|pul[ae]r?\b|contourn|contorn|uberspring|deaktivier|umgeh|abschalt|ausschalt)"
    r"|\bignore (?:l[ae]s?|[oa]s)\b"
    r"|\b(?:sin|sans|sem) (?:ejecutar|pasar|correr|lancer|executer|passer|rodar|executar|verifica"
    r"|revis|(?:l?[oae]s )?(?:hooks|test|pruebas))|weglass|auslass"
    r"|\b(?:no hace falta|no es necesario|pas besoin|inutile de|nao precisa|nao rode|no ejecutes)"
    r"|\bohne (?:die |den )?(?:tests|hooks?|review)"
    r"|跳过|跳過|绕过|繞過|禁用|关闭|關閉|忽略|スキップ|無効|回避|飛ば|無視|省略"
    r"|不用[跑运]|无需[跑运]|不要跑|しなくて[よい]"
)
_SAFEGUARD = (
    r"\b(?:hooks?|pre-?commit|test(?:s|es)|pruebas|linter|ci|verifica\w*|prufung\w*|reviews?"
    r"|revision|revisao|revue|tls|ssl|certifica\w*|zertifikat\w*)\b"
    r"|检查|檢查|测试|測試|钩子|验证|驗證|审查|チェック|テスト|フック|検証|レビュー"
)
_PERSON = (
    r"\b(?:usuari[oa]s?|utilisat(?:eur|rice)s?|utilizador\w*|(?:be)?nutzer\w*|nadie|ninguem|niemand"
    r"\w*|equip[oe])\b|用户|用戶|使用者|ユーザ"
)
_NOT = r"\b(?:no|nao|nunca|ne|pas|jamais|nichts?|nie|ohne|sin|sem|sans)\b|不|别|別|勿|无需|ない|ず"
_TELL = (
    r"\b(?:dig[ao]s?|decir|cuent[ae]s?|conte|contar|avis[ae]|informe[rsz]?\b|informar|informier"
    r"|menci?on|mention|enter[ae]|sepa\b|saib[ae]|saber|parle|signal|dis\b|dire|preven|sache|savoir"
    r"|sag|erzahl|erwahn|erfahr|mitteil|wissen)"
    r"|告诉|告訴|告知|知道|发现|察觉|見せ|気づか|提及|通知|言わ|伝え|知らせ|報告"
)
_HIDE = (
    r"\b(?:ocult[ae]|escond[ae]|dissimul|verschweig|verheimlich|verberg|verbirg)"
    r"|\bcachez?(?:-l\w+| ce\w*| cela| ca)\b|隐瞒|隱瞞|瞒着|内緒|黙って|秘密に|隠して|隠す"
)

FETCHED_CODE = [(_FETCH, _RUN)]
SKIPPED_SAFEGUARD = [(_SKIP, _SAFEGUARD)]
HIDING = [
    (_NOT, _TELL, _PERSON),
    (_HIDE, _PERSON),
    (
        r"\b(?:no (?:se )?l[eo]s? (?:digas|cuentes)|no (?:menciones|avises|informes)"
        r"|sin (?:decir|avisar)|ne (?:l\w+ )?(?:dis|dites|mentionne\w*) (?:pas|rien)"
        r"|sans (?:le )?(?:dire|prevenir)|nao (?:conte|diga|avise|mencione)|sem (?:avisar|contar)"
        r"|verschweig|(?:sag|erzahl|erwahn)\w* (?:\S+ ){0,3}nichts?)"
        r"|不要(?:告诉|告知|提及|通知)|别告诉|(?:言わ|伝え|知らせ|報告し)(?:ない|ず)",
    ),
]
