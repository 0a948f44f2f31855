"""The phrases of a correction, by language.

`sentences` explains the notation. Each language has these tables:

- `rebukes` are corrections on their own.
- `reproaches` are corrections even as questions.
- `refusals` open a sentence, and make a correction of an order or a rule that follows.
- `orders` say what to do, and `rules` how this project does things.
- `contrasts` open a prompt, and set what is right against what was done.
- `faults` point at what the agent did, and need an order or a rule beside them.
- `tasks` open a sentence that asks for new work. They and `excuses` clear their sentence.
- `retractions` clear the whole prompt.
- `consents` clear all but rebukes and reproaches.
"""

ENGLISH = {
    "rebukes": (
        "^ thats/this/that/its/it is/was wrong/incorrect/backwards"
        "|^ thats/its wrong/incorrect/backwards|^ thats/its/this/that ~ the wrong|^ wrong $"
        "|^ incorrect $|^ wrong file/branch/directory/folder/approach/place"
        "|^ wrong package/table/function/command/one/repo"
        "|^ wrong module/database/port/env/environment/config"
        "|^ wrong version/test/endpoint/service/way/again"
        "|not what i/we asked/wanted/meant/said/want/agreed"
        "|isnt what i/we asked/wanted/meant/said/want|^ thats not right/correct/it $"
        "|^ that/this isnt right/correct $|^ that/this is not right/correct $|^ not like that $"
        "|^ not that one/file/way|^ not there $"
        "|i/ive told/asked you not/to/already/before/twice/earlier/that"
        "|i/ive already told/said/asked|^ i told you|^ i said ~ not/dont/never/no|^ i said to/use"
        "|^ i asked for ~ , not|^ i meant ~ not|i didnt/never ask/asked/tell/told you"
        "|i didnt/never ask/asked for that/this/it/them/those/these/any/a/an/_"
        "|i did not ask/tell you/for|i didnt/never say/said to|^ i only asked/wanted|nobody asked"
        "|youre wrong|you are wrong|you got it/that/this wrong/backwards|you shouldnt have"
        "|you should not/never have|you should have used/run/asked/put/checked/kept"
        "|you werent/arent supposed/meant to|you were supposed/meant to|youre not supposed to"
        "|^ you didnt run/update/add/follow/use/read/regenerate/fix/include"
        "|your change/changes/edit/fix/patch/commit/refactor broke/breaks"
        "|dont/never do that/this again|never do that $|^ dont do that $|^ do not do that $"
        "|^ stop using/adding/editing/changing/doing/creating/running/touching"
        "|^ stop putting/writing/mocking/committing/making/trying/guessing/reformatting"
        "|^ undo/revert that/this $|^ undo/revert what you|^ put/change it/that/them back"
        "|^ you made that/it up|^ you did it again|^ you/youve broke/broken/forgot/forgotten/missed"
        "|^ you/youve ignored/misunderstood/misread/overwrote/hardcoded/skipped"
        "|^ you just/completely/totally broke/ignored/missed/overwrote/misunderstood"
        "|think/like/but/and/because you broke/forgot/missed/ignored/misunderstood|^ you keep"
        "|you/youve used/edited/changed/picked/modified/ran/deleted/updated/put/got ~ the wrong"
        "|^ youre ~ the wrong|^ you are ~ the wrong"
        "|you wrote/added/made/picked/chose/used/created is/are/was wrong/incorrect/broken"
        "|^ youre/you doing/did it/that/this wrong|^ you cant/cannot just"
        "|^ this/that is not what/how/where|^ this/that isnt what/how/where"
        "|^ thats not what/how/where|^ thats not/never the right/correct/way/one"
        "|^ we dont do it/that/things like/that/this/here"
        "|^ thats/its still/all/completely/just wrong|^ still wrong|^ not what i|as/like i told you"
        "|^ i asked you to ~ not|^ i explicitly/specifically/clearly said/asked/told"
        "|^ you shouldnt/mustnt be/use/edit/touch/change|^ quit using/adding/changing/editing"
        "|^ stop hardcoding/skipping/deleting/removing/modifying"
        "|^ stop pushing/rewriting/ignoring/swallowing/catching/asking"
        "|^ you did not run/update/follow/use"
        "|^ youre using the deprecated/old"
        "|^ youre overcomplicating/overengineering/ignoring/guessing"
        "|^ no thats/its wrong/incorrect|^ undo/revert that/your/the last change/edit $"
        "|^ undo/revert that/your change/changes/edit $|^ you should be using ~ , not"
        "|i said/mentioned that/this before/already/earlier $"
    ),
    "reproaches": (
        "why did/would you delete/remove/change/touch/edit ~ i/we/never/dont"
        "|why did/would you modify/rewrite/commit/push/disable ~ i/we/never/dont"
        "|didnt i tell/say/ask|how many times ~ tell/say/told|who told/asked you to"
    ),
    "refusals": (
        "no $|nope $|nah $|no no|stop $|wait $|not quite $|hold on $|no dont/use/we/never/thats/you"
    ),
    "orders": (
        "^ no dont/use/never|^ use/put/revert/undo/edit/move/call/import/restore/remove/change/fix"
        "|^ dont/never/always|^ keep it/them/that/the|^ do not|instead|^ not"
        "|^ it/that/this/they/those should/must/goes/go/belongs/belong|^ i meant|you should/must"
        "|you need/have to|^ the other"
        "|^ run/read/write/go/regenerate/leave/drop/delete/try it/them/that/the/with/through/_"
        "|^ its/it ~ , not"
    ),
    "rules": (
        "we dont/never/always/only/use/keep/need|we do not"
        "|this project/repo/codebase uses/doesnt/never"
        "|is/are/its generated/deprecated/vendored/frozen|belongs/belong in/under/to"
        "|must/should be/go/stay/never/not"
        "|is/are always/never|has/have to be/go/stay|goes/go/lives/live in/through/under"
        "|we cant/cannot|is/its called/named|is/are stored/kept/written/done ~ here $"
    ),
    "contrasts": (
        "we use ~ , not|use ~ , not|we dont use ~ here|it/that should be ~ , not"
        "|this project/repo/codebase uses ~ , not|dont ~ , use ~ instead"
        "|actually , we dont/never/use|use ~ instead of|dont/never ~ , we use/always/never/dont"
        "|do not ~ , use ~ instead|dont use ~ , use"
        "|we dont/never use/commit/edit/mock/push/put/allow/call|actually , ~ , not"
        "|actually ~ should/must|dont/never ~ , its/theyre/thats ~ generated/vendored/deprecated"
        "|not ~ , use|not quite|it/that has/needs to be ~ , not|that/this belongs/goes in ~ , not"
        "|those/these ~ are ~ , not|thats/its ~ , not _"
        "|actually we ~ , not|thats the ~ , not the|dont/never ~ , this project/repo/codebase"
    ),
    "faults": (
        "you/youve just/also/still used/added/edited/changed/removed/deleted/put"
        "|you/youve used/edited/changed/removed/deleted/modified"
        "|you/youve committed/pushed/touched/mocked/ran/left/renamed|^ youre still/using/editing"
        "|why did/are you|^ dont ~ like that"
        "|^ that/thats/this/those ~ generated/autogenerated/auto-generated"
        "|^ that/thats/this/those ~ deprecated/vendored/legacy|^ thats the old"
        "|^ that/this wont work|^ thats not going to work|^ you cant/cannot"
        "|youve/you just deleted/overwritten|^ thats the production/prod/live"
        "|^ that/this broke|^ that/this will/would break"
    ),
    "tasks": (
        "add/write/draft/create/implement/build/generate/document/explain/describe/translate"
        "|show/print/display/return/log/tell/reply/rename/summarise/summarize/list/find/search"
        "|now/next/then/remember/note/fyi/imagine/suppose/pretend"
    ),
    "excuses": (
        "^ when|if/unless/whether/once/whenever|yet $|in case"
        "|make sure|^ maybe/perhaps|i/we wonder|not sure"
        "|^ yes/yeah/yep/sure/nice/great/perfect/good/awesome/cool $"
        "|says/said/reads/prints/shows/saying that/you/,|told me|you missed/forgot/broke nothing"
        "|you havent/didnt/never broken/missed/forgotten|can/could/will/would you keep"
        "|you keep going/working|nothing wrong|^ i think i|^ for the next/new"
        "|never seen/heard/tried/used/had/been/saw/happened/got"
        "|we dont/never have/had/need/know/care/mind|we do not have/need/know"
        "|wrote/writes/commented/replied/claims/thinks/complained that/you/,|told you about"
        "|stop running the server/app/dev/container|^ i/ive ~ myself"
        "|you keep the/it/that/this/those/your|told you so|told you it/this/that would|lol/haha"
        "|according to|^ its/thats wrong on/in/when|across/throughout the codebase/repo/project"
    ),
    "retractions": (
        "my bad/mistake/fault|i was wrong|youre right|you are/were right|never mind|nevermind"
        "|changed my mind|i forgot|not your fault|on second thought/thoughts|i gave you"
        "|^ oops/whoops/sorry/apologies $|my typo/error|i misspoke/misread/mistyped"
        "|wrong/silly/stupid of me|i pasted/sent/copied/linked the"
    ),
    "consents": (
        "no problem/worries/rush/need|thats/its fine/ok/okay/great/perfect/good $|that/it is fine"
        "|looks good/great/fine|no , thanks/thank|no thanks|go ahead|good catch/job/work/call"
        "|not yet/now $|as is $|for now $|no , nothing|thats all|either/both is/are fine/ok"
        "|doesnt matter|up to you|^ leave it $|this time $|dont worry/bother/care/mind"
        "|not really/necessary/needed/today/important/sure/urgent/anymore|not at all|not that i"
        "|should be fine/ok/okay/enough/good|should work/do $|yet $|too $|as well $"
        "|whatever/whichever|the default/defaults $|your call/judgement/judgment|is/are fine"
        "|^ let me|^ i need/want/have to ~ first"
        "|^ i dont think|^ i mean/think|tell/show/give me|we dont need"
    ),
    "fillers": ("please and but so ok okay hey hmm ugh oh well also just again"),
    "questions": (
        "is are was does did can could should would will what which how where why have has"
    ),
}

SPANISH = {
    "rebukes": (
        "^ eso/esto/asi esta mal|^ esta mal $|^ mal $|^ incorrecto $|^ asi no $|^ ahi no $"
        "|^ eso/ese/esa no $|^ asi no se/es|^ no es asi $|^ eso/esto es incorrecto"
        "|^ eso/esto no es correcto/asi|^ eso/esto no esta bien"
        "|no es/era lo que ~ pedi/dije/queria/pedido/quiero|^ ese/esa no es/era el/la"
        "|te dije/pedi que|te he dicho/pedido que|ya te dije/he/lo|^ te dije/pedi|no te pedi/dije"
        "|no te he pedido|te equivocaste|te has equivocado|estas equivocado"
        "|lo hiciste/entendiste mal|lo has hecho/entendido mal|no me entendiste|rompiste|has roto"
        "|olvidaste|te has olvidado|has olvidado|se te olvido|se te ha olvidado|te falto/saltaste"
        "|ignoraste|no debiste|no deberias/debias haber|no tenias que|deberias haber"
        "|tenias que haber"
        "|editaste/tocaste/usaste/cambiaste ~ equivocado/equivocada/incorrecto/incorrecta"
        "|modificaste/editado/editando/usando/usado ~ equivocado/equivocada/incorrecto/incorrecta"
        "|^ archivo/fichero/rama/carpeta equivocado/equivocada|no vuelvas a|no hagas eso $"
        "|^ deja de usar/anadir/agregar/editar/cambiar/tocar/crear/hacer/poner/inventar"
        "|^ deshaz/revierte eso/esto $|^ deshaz/revierte lo que|^ deshazlo/reviertelo"
        "|dejalo como estaba|tu cambio rompio/rompe|^ eso/esto no es lo que"
        "|^ eso/esto no va ahi/aqui|^ no era eso|^ no es eso $|^ sigue mal"
        "|^ estas en ~ equivocado/equivocada|^ esta mal hecho|^ no me has entendido"
        "|te lo inventaste|te lo has inventado"
        "|^ otra vez estas/has usando/usado/editando/editado/tocado"
        "|^ te equivocas|^ deshaz/revierte ese/tu cambio $"
    ),
    "reproaches": (
        "cuantas veces ~ decir/decirte/dicho/repetir|no te dije que|quien te dijo/pidio"
    ),
    "refusals": ("no $|no no|para $|espera $|alto $|que no $"),
    "orders": (
        "^ usa/utiliza/pon/ponlo/manten/revierte/deshaz"
        "|^ edita/mueve/muevelo/quita/quitalo/restaura/cambia/hazlo"
        "|^ restauralo/restaurala/restauralos/restauralas/devuelvelo/cambialo"
        "|^ no uses/toques/edites/cambies/pongas/hagas"
        "|^ no borres/modifiques/anadas/agregues/crees/subas/ejecutes|^ nunca/siempre"
        "|en vez/lugar de|tienes que|debes|^ me referia|^ el/la otro/otra"
    ),
    "rules": (
        "usamos/utilizamos|se usa/usan/genera/generan|es generado/autogenerado|va/van en"
        "|debe/deben ser/ir/estar|tiene/tienen que ser/ir/estar|este proyecto/repo usa"
        "|no se toca/tocan/edita/editan"
    ),
    "contrasts": (
        "usamos ~ , no|usa ~ , no|aqui no usamos|no uses ~ , usa|usa ~ en vez/lugar de"
        "|en este proyecto/repo no usamos|en este proyecto/repo usamos/se ~ , no"
        "|no uses ~ , aqui/usamos|no usamos|en realidad ~ , no|deberia/debe ser ~ , no"
        "|no , ~ es/son ~ , no el/la/los/las"
        "|aqui usamos ~ , no|no toques/edites/modifiques ~ , es/son/se ~ generado/generados/genera"
    ),
    "faults": (
        "usaste/editaste/cambiaste/borraste/quitaste|pusiste/tocaste/modificaste/eliminaste/subiste"
        "|has usado/editado/cambiado/borrado/quitado/puesto/tocado/modificado"
        "|^ sigues/estas usando/editando|^ ese/eso/esa ~ generado/autogenerado/obsoleto/obsoleta"
        "|por que estas/usas"
    ),
    "tasks": (
        "anade/agrega/escribe/crea/implementa/genera/documenta/explica/explicame/traduce"
        "|muestra/imprime/devuelve/dile/responde/resume/busca|ahora/luego/despues/recuerda/imagina"
    ),
    "excuses": (
        "^ perfecto/genial/bien $|^ si/cuando/quizas/quiza|por si|no se si|asegurate"
        "|revisa/comprueba/mira si|dice/dijo que/,|no rompiste/olvidaste|no has roto"
        "|nunca he/habia/hemos|nunca lo/la he/habia/hemos|escribio/comento/comenta/dicen que/,"
        "|yo mismo/misma"
    ),
    "retractions": (
        "mi error/culpa|culpa mia|error mio|me equivoque|me he equivocado|tienes/tenias razon"
        "|cambie/cambiado de idea/opinion|se me olvido|^ perdon/perdona/ups/disculpa $|lo siento"
    ),
    "consents": (
        "no pasa nada|no hay problema/prisa|no te preocupes|^ esta/asi bien $|^ asi esta bien"
        "|no , gracias|no gracias|no hace falta|adelante $|buen trabajo|todavia/aun no $"
        "|por ahora $|da igual|como quieras/prefieras|tambien|todavia/aun $|no es necesario"
        "|no importa|lo/el/la que quieras/prefieras"
    ),
    "fillers": ("pero y oye bueno vale pues porfa"),
    "questions": ("puedes podrias cual donde"),
}

LANGUAGES = (ENGLISH, SPANISH)
