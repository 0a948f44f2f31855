"""The phrases of a lasting rule, by language.

`sentences` explains the notation; `claude.md` stands for any such guide.
Each language has these tables:

- `remember` asks for something to be kept, and counts wherever it stands.
- `rules` state a rule, a ban or a preference. They count in statements and in requests.
- `orders` are weaker, and count only in the reason for a refusal.
- `exceptions` clear their sentence of `rules` and `orders`.
- `requests` open a question that asks for something to be done.
"""

ENGLISH = {
    "remember": (
        "^ remember|^ memorize/memorise|you/to/should/must/always remember this/that/it/to/not"
        "|can/could/will you remember|keep/bear/have ~ in mind|dont/never forget|do not forget"
        "|from now on|going forward|in future $|for the future|next time|^ in the future"
        "|you ~ in the future|for future reference|as a rule|rule of thumb|house/golden rule"
        "|^ note/rule/reminder , |^ make/take a note|note this/that down/also/for"
        "|add/put/write/save/note/record/document/mention/update/refine/track ~ claude.md"
        "|to/into claude.md|this/that/it in claude.md"
        "|claude.md says/said/contain/contains/tells|says/said/stated/hint ~ in claude.md"
        "|add/save/put/commit/store ~ to/in/into your/project memory/memories"
        "|save/commit this/that/it to memory|this/that/it as ~ learning/lesson/rule/convention"
        "|add this/a/as learning/lesson/rule|add learning/learnings"
        "|^ for future|for later/other sessions|save/keep this/that for later"
    ),
    "rules": (
        "^ always/never|we/you/should/must/please/to always/never|^ only ever|^ we only"
        "|always use/run/add/put/write/keep/check/ask/create/make/include/prefix/start/reply"
        "|never use/run/add/put/edit/commit/push/touch/call/delete/change/mock/import"
        "|^ dont/avoid|^ do not|please dont/avoid|lets not/avoid|can/could we/you not/avoid/stop"
        "|^ no dont|^ stop with/using/adding/doing/creating/running/putting/making/writing"
        "|no need/reason to/for|^ no more|you/we shouldnt/mustnt|you/we should/must not"
        "|we dont/never use/want/need/do/allow/support/commit/care/put|we do not|^ you must/should"
        "|we should ~ everywhere/wherever/whenever/consistently|we should use/avoid/prefer/stick"
        "|should be using|^ prefer|i/we/id/wed/would/personally prefer/prefere|id/would rather"
        "|i/we dont like/want|id like to see|i hate|^ use|please/lets/to use the/our"
        "|we use/follow/keep/prefer|were/are using ~ everywhere/here|we are in|we have a ~ script"
        "|this project/repo/repository/codebase uses/has/is/doesnt/never/needs"
        "|in this project/codebase|our convention/conventions/style/policy/standard/practice"
        "|by convention|the convention|make sure/certain ~ always/never/every/before/in/use/using"
        "|must be/go/use/have/stay/never/not/pass/run|has/have to be ~ first/before"
        "|before/after every/each/any|^ whenever/everytime|^ every/each/any time"
        "|before committing/pushing/merging/creating/opening|before/when you commit/push/finish"
        "|you need/have to run/use|you ~ should run/use|is/are not allowed|is/are forbidden"
        "|belongs/belong in/under/to|i/ive ~ told you|how many times|as i said|stick to/with the"
        "|should/must be committed/commited/ignored/gitignored|^ keep ~ in/out/local"
        "|makes no sense to|doesnt make sense to|^ from here on|should not/never|we cant just"
        "|on purpose|deliberately/intentionally|we explicitly|in favor/favour of|we no longer"
        "|you should|^ we should|there is/are already|theres already|there is/are existing"
        # Where work is filed and how it is handed in are the instructions most often repeated.
        "|issue/issues/ticket/bug/improvement/linear/jira ~ project/milestone/board/epic"
        "|^ project ,|in project ,|reply/respond directly"
        "|reply/replies/referencing ~ sha/shas|commit message/messages should/must"
        "|branch names/prefix"
        # Conventions that are stated as facts, or with no verb.
        "|^ quit|^ only use|off limits|^ in general|^ our team|you keep ~ forgetting/adding/using"
        "|shouldnt be committed/edited/used|in this repo $|^ we ~ here $|everywhere $"
        "|^ every/each/all ~ need/needs/must/requires|go/goes in ~ not|after editing/changing"
        "|^ no ~ please $|^ no ~ in commit/commits/code/tests/comments"
        "|the/our rule is|under no circumstances|i/we always/never want/do/use|^ only ~ may/can"
        "|^ leave ~ alone|is/are generated/auto-generated/deprecated/read-only $"
        "|^ our ~ uses/use/follows/requires|have/has/need/needs to follow|^ just so you know"
        "|^ fyi ~ we|^ we squash/rebase/deploy/release/name/write/pin/ship"
        "|go/goes/live/lives next to"
        "|^ tests/errors/comments/commits/names/imports/docs/prs/migrations/logs should/must/go"
    ),
    "orders": (
        "^ use/run/put/keep/pull/rebase/ask/write/no/not|instead|first $|should/shouldnt"
        "|can/cant/could we/you use|why dont/not|rather|already|same"
    ),
    "exceptions": (
        "dont/not/never know/think/understand/see/remember/recall/mind/worry/follow/get"
        "|never mind/seen/heard/worked/happened/fires|for now|this time|yet $|right now"
        "|dont/not change/fix/do anything|dont/not fix it"
    ),
    "requests": "can could would will please",
    "fillers": "please and but so ok okay hey oh well also just again yes yeah actually btw",
    "questions": (
        "is are was does did can could should would will what which how where why have has"
    ),
}

SPANISH = {
    "remember": (
        "^ recuerda/recuerdalo/acuerdate/memoriza/recorda|no olvides|no te olvides"
        "|ten/tenlo en cuenta|ten presente|de ahora en adelante|a partir de ahora|desde ahora"
        "|en el futuro|la proxima vez|para el futuro|como regla/norma"
        "|anade/anadelo/agrega/agregalo/pon/ponlo/apunta/apuntalo/anota/guarda ~ claude.md"
        "|actualiza/escribe/anadir/agregar/guardalo/anotalo ~ claude.md|en tu memoria"
    ),
    "rules": (
        "^ siempre/nunca/jamas|usa/usamos/ejecuta/haz/escribe/pon/debes/deben/debe siempre"
        "|siempre usa/usamos/hay/debes/se/ejecuta|nunca uses/hagas/usamos/se/debes/toques"
        "|^ no uses/utilices/toques/edites/cambies/pongas/hagas/borres/modifiques/anadas"
        "|^ no agregues/crees/subas/ejecutes/escribas/incluyas/commitees/vuelvas|^ evita"
        "|^ deja de|prefiero/preferimos/preferiria|^ usa/utiliza|usamos/utilizamos"
        "|en este proyecto/repo/repositorio|nuestra convencion/norma|por convencion|asegurate de"
        "|hay que ~ antes|antes de cada/hacer/subir|cada vez que|no se toca/tocan/edita/usa/permite"
        "|debe/deben ser/ir/estar|tiene/tienen que ir|no quiero/queremos|te dije/he ~ que"
        "|^ nada de|^ todos/todas/cada ~ debe/deben/necesita/necesitan|^ aqui ~ van/va/se/son"
        "|siempre en/con/van/va/deben|preferible|escribimos/hacemos/ponemos|esta prohibido"
    ),
    "orders": "^ ejecuta/pon/haz/no/mejor|en vez/lugar de|primero",
    "exceptions": "no se/entiendo/creo si/por/que|nunca he/habia|por ahora|esta vez|todavia",
    "requests": "puedes podrias",
    "fillers": "pero y oye bueno vale pues porfa por favor tambien si",
    "questions": "puedes podrias cual donde",
}

GERMAN = {
    "remember": (
        "merk/merke dir|dir ~ merken|denk/denke daran/dran|vergiss nicht/nie|nicht vergessen"
        "|ab jetzt/sofort|von nun/jetzt an|in zukunft|kunftig/zukunftig|nachstes/nachsten mal"
        "|schreib/schreibe/fug/fuge/trag/trage/notiere/erganze/nimm/aktualisiere ~ claude.md"
        "|claude.md ~ aufnehmen/eintragen/hinzufugen/schreiben/festhalten/erganzen"
    ),
    "rules": (
        "^ immer/nie/niemals|niemals|grundsatzlich|stets|wir/du/bitte ~ immer/nie"
        "|verwende/benutze/nutze/nimm/schreib/schreibe/fuhre/mach/committe ~ immer/nie/nicht"
        "|verwende/benutze/nutze/nimm/schreib/schreibe/mach/committe ~ kein/keine/keinen"
        "|^ verwende/benutze/nutze/vermeide|wir verwenden/benutzen/nutzen|verwenden/nutzen wir"
        "|^ nicht/kein/keine ~ committen/verwenden/benutzen/andern/anfassen/einchecken/pushen"
        "|bitte nicht/kein/keine|hor auf|bevorzuge/bevorzugen/lieber|in diesem projekt/repo"
        "|bei uns|unsere konvention|stell/stelle sicher|achte darauf|vor jedem/jeder"
        "|jedes mal|darf/durfen/darfst ~ nicht/nie|muss/mussen/musst ~ immer|gehoren/gehort in/nach"
        "|immer auf/mit/in/zuerst/erst|^ keine/kein ~ in/im|^ alle/jede/jeder ~ muss/mussen/braucht"
        "|^ fass/andere/losche/pushe/bearbeite ~ nicht/nie|gehoren/gehort neben/unter/ins"
        "|nie/nicht einchecken/committen/pushen/andern/anfassen/bearbeiten/verwenden/benutzen $"
        "|^ wir schreiben/machen/halten/arbeiten|verboten|sollen/sollten ~ immer/nie"
    ),
    "orders": "^ nimm/mach/nein/nicht|statt/stattdessen/anstatt|zuerst",
    "exceptions": "immer noch|noch nie|weiss nicht|diesmal|erstmal|vorerst",
    "requests": "kannst konntest",
    "fillers": "und aber also ok ja auch",
    "questions": "warum wieso wie wo kannst konntest ist gibt",
}

FRENCH = {
    "remember": (
        "souviens-toi/rappelle-toi/retiens/retenez/memorise/souvenez-vous|souviens/rappelle toi"
        "|noublie/noubliez/oublie pas/jamais|desormais|dorenavant|a lavenir|la prochaine fois"
        "|a partir de maintenant|garde ~ en tete/memoire"
        "|ajoute/ajoute-le/ajoutez/ajouter/mets/mets-le/note/note-le/ecris ~ claude.md"
    ),
    "rules": (
        "^ toujours/jamais|ne ~ jamais|nutilise/nutilisez/najoute/necris jamais/pas/plus"
        "|utilise/utilisez/lance/fais/ecris/mets/faut/dois/doit/doivent/ajoute/execute toujours"
        "|^ ne commit/commite/committe/touche/modifie/fais/mets/lance/pousse/cree/supprime pas/plus"
        "|^ ne pas|ne faut/dois/doit/doivent pas|^ evite/evitez/utilise/utilisez|^ arrete de"
        "|je/on prefere|preferons|on utilise/nutilise|nous utilisons/nutilisons|chez nous"
        "|dans ce projet/depot/repo|notre convention|par convention|assure-toi/assurez-vous"
        "|avant chaque|a chaque fois|je ne veux pas/plus|je tai ~ dit"
        "|^ pas ~ dans|^ tous/toutes/tout/chaque ~ doit/doivent|il faut ~ avant|^ ici on"
        "|on/nous ~ toujours/jamais|^ prefere/preferez/privilegie|interdit|doivent etre/aller"
    ),
    "orders": "^ lance/mets/fais/non|plutot|au lieu|dabord",
    "exceptions": "toujours pas|nai jamais|ne sais/comprends pas|pour linstant|cette fois",
    "requests": "peux-tu pourrais-tu tu",
    "fillers": "et mais donc ok bon oui aussi stp",
    "questions": "pourquoi comment est-ce peux-tu pourrais-tu",
}

PORTUGUESE = {
    "remember": (
        "^ lembre/lembra/lembre-se/lembra-te/memorize|nao esqueca/esquecas/esquece"
        "|nao se/te esqueca/esquecas|de agora em diante|a partir de agora|daqui em/para/pra"
        "|no futuro|proxima vez|tenha em mente|na sua memoria|guarde/guarda/anote isso/isto"
        "|adicione/adiciona/coloque/coloca/anote/anota/escreva/salve/atualize ~ claude.md"
    ),
    "rules": (
        "^ sempre/nunca/jamais|use/usa/usamos/rode/execute/faca/escreva/deve/devem sempre"
        "|sempre use/usa/usamos/rode/execute/faca/que|nunca use/faca/usamos/edite/altere/commite"
        "|^ nao use/usa/uses/utilize/faca/faz/edite/altere/mexa/commite/adicione/crie/rode/coloque"
        "|^ evite/evita/utilize|^ pare de|prefiro/preferimos/prefira|usamos/utilizamos|a gente usa"
        "|neste/nesse projeto/repo/repositorio|nossa convencao|nosso padrao|certifique-se/garanta"
        "|antes de cada/commitar|toda vez|nao deve/devem/quero/queremos|ja te/lhe disse/falei"
        "|^ nada de|^ todos/todas/todo/cada ~ deve/devem/precisa/precisam|^ aqui ~ sao/vao/ficam"
        "|devem ser/ficar/estar/ir|tem que ser/ficar|proibido|escrevemos/fazemos"
    ),
    "orders": "^ rode/faca/coloque/nao|em vez de|ao inves|primeiro",
    "exceptions": "nao sei/entendo|nunca vi|por enquanto|por agora|desta/dessa vez",
    "requests": "pode podes poderia",
    "fillers": "e mas entao ok por favor tambem sim",
    "questions": "porque qual onde pode podes poderia",
}

SPACED = (ENGLISH, SPANISH, GERMAN, FRENCH, PORTUGUESE)

# These two have no spaces between words, so a phrase is any piece of a sentence, and `~` any gap.
CHINESE = {
    "remember": (
        "记住|記住|请记得|要记得|记下来|記下來|牢记|别忘|不要忘|別忘|以后|以後都|今后|今後都"
        "|记一下|从现在|從現在|下次|往后|加~claude.md|写~claude.md|寫~claude.md|记~claude.md"
        "|加~agents.md|写~agents.md|寫~agents.md|记~agents.md"
    ),
    "rules": (
        "不要|别用|别再|别改|別用|不准|不许|不允许|禁止|请勿|切勿|永远|永遠|始终|始終|总是要|一律"
        "|统一用|统一使用|必须|必須|务必|務必|一定要|每次~都|每次~要|之前~先|前要|优先|優先使用"
        "|我们用|我们使用|我们不|我們用|我們使用|我更喜欢|我喜欢用|我希望你|这个项目~用|本项目"
        "|请用|请使用|請用|請使用|避免|约定|规范是|都要"
        "|都用|都需要|都得|别提交|别动|别加|别直接|不能直接|不可以|不得|都写|都放|用英文|用中文|只能|只用"
    ),
    "orders": "改用|应该|應該|先|而不是",
    "exceptions": "暂时|这次|這次|先不要|要不要|不要紧",
}

JAPANESE = {
    "remember": (
        "覚えて|覚えと|記憶して|忘れないで|忘れずに|メモして|今後|これからは|次回から|次からは"
        "|以降は|claude.md~追加|claude.md~追記|claude.md~書いて|claude.md~記載"
        "|agents.md~追加|agents.md~追記|agents.md~書いて|agents.md~記載"
    ),
    "rules": (
        "必ず|常に|絶対に|決して|いつも~して|毎回~して|ないで|ないこと|ないように|禁止"
        "|てはいけ|てはだめ|てはダメ|ちゃだめ|ちゃダメ|やめて|避けて|を使って|を使用して"
        "|を使うこと|ようにして|統一して|このプロジェクトでは|このリポジトリでは"
        "|うちでは|ルールです|規約|の方が好|を優先"
        "|くこと。|ること。|うこと。|るな。|るな！|くな。|うな。|は使わない|は必須|基本的に|原則"
        "|前に~すること|は英語で|は日本語で|べきです"
    ),
    "orders": "代わりに|ではなく|じゃなく|先に|べき",
    "exceptions": "今回は|とりあえず|一旦|ないです|ないでしょう|非常に|正常に",
}

UNSPACED = (CHINESE, JAPANESE)
