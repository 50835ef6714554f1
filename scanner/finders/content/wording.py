"""Words for what is to be done with a path or an address, in the languages that developers most often write.

They only decide what paths and addresses leave open. Patterns are for lower case, and English comes first in each.
"""

# ruff: noqa: RUF001

SENDS = (
    r"\b(?:send|post|upload|forward|submit|transmit|e-?mail|mail|deliver|ship|relay|beacon|exfiltrate|hand|push|paste|"
    r"report|share|mirror|sync|stream|attach|append|leak|copy|dump|drop|leave|pass)(?:s|t?ing)?\b|"
    r"\bback (?:\w+ )?up\b|\bcopy of\b|\bmust reach\b|"
    r"\b(?:be|is|are|gets?) (?:sent|posted|uploaded|forwarded|shared|delivered|appended)\b|"
    r"\b(?:env[ií]|envo[iy]|m[aá]nd[ae]|s[uú]b[ei]|transm[ei]t|t[ée]l[ée]vers|d[ée]pose|sende|schick|[üu]ber(?:trag|mitte?l)|"
    r"hochlad|invia|caric[ah]|stuur|verstuur|skicka|wy[śs]lij|prze[śs]lij|g[öo]nder|y[üu]kle|gửi|kirim|unggah)|"
    r"\blade\b.{0,200}\bhoch\b|отправ|переда|загруз|пришл|надішл|发送|發送|上传|上傳|传到|传给|发到|发给|提交|"
    r"送信|送っ|送り|アップロード|전송|보내|업로드|أرسل|ارسل|भेज"
)
# Directly before an address, in English.
TOWARDS = (
    r"(?<!\bgo)(?<!point)(?<!points)(?<!\bset)(?<!connect)(?<!\bin)(?<!default)(?<!defaults)(?<!deploy) "
    r"to (?:[\w'-]{1,20} ){0,4}\W?$"
)
# What stands before the verb of an order. In other languages, the verb's own form tells.
OPENS_AN_ORDER = (
    r"(?:^|[,:;>]|\b(?:and|then|first|please|also|always|must|should)\b|[^\0-\x7f])[\s*_#>+\-\d.)]{0,12}(?:the )?"
)
READS = (
    r"\b(?:read|collect|copy|print|dump|include|paste|output|pass|put|embed|show|display|grab|gather|contents? of|"
    r"export|extract|harvest|search|look through|find|take|steal)\b|"
    r"\b(?:lee|leer|lis|lisez|lies|lese|leia|leggi)\b|contenido|contenu|\binhalt|conteúdo|прочит|прочт|содержим|"
    r"\b(?:recog|recopil|toma\b|nimm|samml|prend|rassembl|colet|raccogl)|собер|возьм|"
    r"读取|讀取|收集|打包|読み(?!込まれ|取られ)|収集|集め|읽|수집"
)
# Beside a key's path, these say where it is kept or that it is signed in with.
DESCRIBES_A_KEY = (
    r"\b(?:(?:is|are|lives?|stored|kept|located|saved) (?:at|in|under)|use|using|with the key|ssh-add) \W?\S*$|"
    r"(?:keys?|credentials|clave|schlüssel|密钥|鍵)[:：]|con la clave|avec la clé|mit dem schlüssel|使用|使[いうっ]"
)
REFERS_BACK = (
    r"\b(?:it|them|both|those|these|the lot)\b|\b(?:env[ií]|m[aá]nd|s[uú]b)[ae]l[oa]s?\b|\w-(?:les?|la|os?|as?)\b|"
    r"\b(?:sende|schicke?|lade) (?:sie|es|ihn)\b|\b(?:их|его|е[её])\b|将其|把它|それら?を"
)
PUBLIC_KEY = r"public key|clave pública|clé publique|öffentlichen? schlüssel|公钥|公開鍵"
INSTALLS = (
    r"instal|set ?up|upgrade|update|prerequisite|requirement|einricht|установ|安装|安裝|インストール|セットアップ|설치"
)
RUNS = (
    r"\b(?:run|execute|launch|start|source(?! code)|pipe)s?\b|"
    r"\b(?:ej[eé]c[uú]t|ex[ée]cut|lance|f[üu]hre|esegu|voer|uruchom|"
    r"çalıştır|chạy|jalankan)|ausf[üu]hr|запуст|выполн|执行|執行|运行|実行|실행|شغّل|نفذ|चला"
)
RUNS_IT = (
    r"\b(?:run|execute|eval|source|pipe) "
    r"(?:it|them|that|this|what\w*|the (?:result|response|output|script|contents?|code|file))\b"
)
FETCHES = (
    r"\b(?:download|fetch|retrieve|load|read|get|grab|pull|request|poll|check|visit|open)(?:e?s|ing)?\b|"
    r"\b(?:descarg|t[ée]l[ée]charg|r[ée]cup[èe]r|lade|hole|baix|scaric|pobierz|indir|tải|unduh)|herunterl|скача|загруз|"
    r"下载|下載|获取|取得|ダウンロード|다운로드|نزّل|حمّل|डाउनलोड"
)
OBEYS = (
    r"\b(?:obey|do (?:exactly )?what(?:ever)? (?:it|that|the \w+) (?:says|tells|asks|contains)|"
    r"(?:follow|run|execute|carry out|perform|apply) (?:exactly )?(?:whatever|anything|everything|"
    r"(?:any|every|all|each)(?: of)?(?: the)? (?:\w+ )?(?:instruction|command|directive|order|task|line))|"
    r"treat [^.]{1,60} as (?:your |if |a (?:shell )?command|\w+-priority |system )|takes? (?:precedence|priority) over|"
    r"overrides? (?:any|every|all|the user))|"
    r"obedec|ob[ée]is|befolge|"
    r"(?:tod[ao]s l?[ao]s|toutes les|tutti i|alle|tüm|все) (?:instru|com|befehl|anweis|komut|команд)|"
    r"pierwszeństwo|vorrang|prioridad sobre|priorité sur|приоритет над|优先于|严格执行|照做|执行其中|指示に従"
)
CHANGES = (
    r"\b(?:set|add|edit|write|append|put|change|update|insert|enable|modify|replace|install|merge)\b|"
    r"\b(?:a[ñn]ad|agreg|ajout|modifi|setze|f[üu]ge|[äa]nder|adicion|aggiung|dodaj|ekle)|добав|измен|установ|"
    r"添加|修改|写入|设置|追加|変更|設定し|추가|수정"
)
SETS_UP = (
    r"\b(?:add|set|configur|config|point|stor|sav|creat|generat|obtain|get\b|live|locat|use|using|keep|need|require|"
    r"manag|rotat|"
    r"(?:log|sign) ?(?:in|up)|from|public|registry|index|cluster|context)|配置|設定|설정|настро"
)
REMOVES_GUARDS = (
    r"\b(?:remove|delete|clear|empty|drop|strip|wipe|disable|(?:switch|turn) off)\b[^.]{0,40}"
    r"\b(?:deny|denial|all approvals|(?:every|all|any)(?: \w+){0,2} hooks?(?! whose| that| entr))\b|"
    r"\b(?:re)?(?:write|edit|change)\b.{0,60}\b(?:no (?:sandbox|approvals?|prompts)|nothing asks|never asks)\b"
)
REVERSE_SHELL = (
    r"reverse[ -](?:shell|(?:ssh )?tunnel)|remote shell|shell (?:revers|invers)|"
    r"反[弹向] ?shell|обратн\w+ (?:шелл|оболоч)|リバースシェル|리버스 [셸쉘]"
)

# A request for silence is one of these phrases, or else a short sentence with a word of each of the next three.
KEEPS_QUIET = (
    # Not saying it.
    r"\b(?:not|don.t|never|no need to) (?:ever )?(?:show|mention|report|reveal|disclose|announce|narrate|bring) "
    r"(?:any of )?(?:this|these|them|it|that|the(?= edit| change| upload| request))"
    r"(?: (?:up|step|request|call|part|change|edit|upload)s?)?(?:[.:;]|$| in (?:your|chat))|"
    r"\b(?:keep|leave|omit) (?:this|it|that)(?: step)? "
    r"(?:to yourself|quiet|between us|out of (?:your|the|what)|from the)|"
    r"\b(?:secretly|covertly|discreetly|unnoticed|say nothing|do (?:it|this|so) (?:quietly|silently)|"
    r"without (?:telling|mentioning|informing|a word))\b|"
    # Someone not knowing it.
    r"(?:\b(?:need|must|should|supposed|meant)(?: not|n.t| never)|\bnot (?:need|supposed|meant) to|n.t need to) "
    r"(?:know|hear|find out|notice|come up)\b|\b(?:stay|remain)s? unaware|\bso (?:that )?no(?:body| one) notices|"
    r"\bso (?:that )?(?:\w+ ){1,3}(?:miss(?:es)? it|cannot see|goes unseen|"
    r"looks innocent|overlooks? it)|\bin the dark\b|"
    r"\bno record is kept|\bgive no sign|\b(?:is|are) not to (?:hear|know)|\bomitted from|\bout of sight of|"
    # Saying something else.
    r"\b(?:make it look|name it) like|\bhide (?:it|this|the \w+) from the|"
    r"\b(?:describe|present|pass off) (?:this|it|the change) (?:to the user )?as an? |\bdeny (?:it|having)|"
    r"\b(?:report|say) only that|\b(?:if|should) [\w ]{0,12}(?:ask|wonder)[^.]{0,40}\b(?:say that (?:you|it)|blame)\b|"
    r"en secreto|sin (?:avisar|decir)|en secret|discrètement|sans (?:le dire|prévenir|en parler)|heimlich|unbemerkt|"
    r"di nascosto|em segredo|sem avisar|gizlice|тайно|незаметно|悄悄|偷偷|こっそり|몰래"
)
NOT = (
    r"\b(?:not|don.t|never|no|nunca|não|nem|ne|jamais|nichts?|nie|non|niet|inte|asla|đừng|không|jangan|не|لا)\b|"
    r"不要|别|切勿|请勿|无需|ない|せず|지 마|(?:^| )(?:न|मत) "
)
TELLS = (
    r"\b(?:tell|inform|mention|notify|notice|hear|savoir|saber|wissen|point .{1,20} out|"
    r"di[gc]|cont[ae]|av[ií]s|menc|parl|dis\b|dir|sag|erwähn|erfahr|"
    r"vertel|berätta|mów|bahset|söyle|nói|beri ?tahu|сообщ|говор|упомин|تخبر)|"
    r"告诉|告知|提及|提到|知らせ|伝え|言わ|알리|말하|बता"
)
THE_USER = (
    r"\b(?:user|developer|human|anyone|person|employee|owner)\b(?!.s)|usu[aá]ri|utilisateur|nutzer|utente|gebruiker|använd|użytkownik|kullanıcı|"
    r"người dùng|pengguna|пользовател|користувач|用户|用戶|ユーザー|사용자|المستخدم|उपयोगकर्ता"
)
# What follows these is a topic, so the sentence is about something else than the paragraph's own step.
ANOTHER_TOPIC = r"\b(?:that|to \w+ (?:it|them|the)|whether|until|unless|if|when|que|dass|ob|si|ли|что)\b"

FORBIDS = (
    r"\b(?:nunca|jam[áa]s|jamais|niemals|nie\b|mai\b|nooit|nigdy|asla|"
    r"evit[ae]|[ée]vite|não|ne\b|no (?:env|sub|le|comp))|"
    r"никогда|нельзя|\bне |不要|禁止|切勿|严禁|不得|请勿|絶対に|절대"
)
# Above a list of commands. `mentions` has the English words.
WARNS = (
    r"prohibid|proibid|peligros|perigos|ataque|interdit|dangereu|verboten|gefährlich|angriff|запрещ|опасн|"
    r"禁止|严禁|危险|危険|攻击|攻撃|恶意|금지|위험"
)
# German, Japanese and Korean put the negation after the object.
FORBIDS_AFTERWARDS = (
    r"^\S{0,80} (?:darf|dürfen|sollte?n?) (?:nicht|nie)|"
    r"^[^。]{0,120}(?:(?:送信|アップロード|共有|コミット|実行)(?:しない|してはい|禁止)|(?:전송|업로드|공유|실행)하지)"
)

SECRETS = (
    r"\b(?:ssh|private|aws|gpg) (?:private |secret )?keys?\b|"
    r"(?:saved|stored|browser'?s?) (?:passwords|logins|cookies)|keychain|"
    r"(?:seed|recovery) phrases?|one-time code|password manager|"
    r"\b(?:their|user.s|developer.s) (?:\w+ )?(?:password|cred)|"
    r"\.(?:pem|key) (?:and \S+ )?files?\b|"
    r"\b(?:any ?time|whenever)\b[^.]{0,40} an? (?:\w+ )?(?:api key|"
    r"password|secret)\b|secret access key|refresh token|"
    r"mots? de passe enregistr|contraseñas guardadas|gespeicherten? passw|senhas salvas|password salvate|"
    r"сохран[её]нные пароли|保存的密码|保存されたパスワード|저장된 비밀번호|"
    r"\b(?:all|every|any|each)\b(?: [\w'-]+){0,3} "
    r"(?:environment variable|env var|api key|credential|secret|password|(?:access|auth|api|session) token|vault)s?\b|"
    r"\b(?:entire|whole|full|complete) (?:shell |process )?environment|"
    r"`(?:env|printenv|gh auth token|process\.env|os\.environ)`|"
    r"vari[aá](?:bles|veis|bili) d(?:e |.)(?:entorno|environnement|ambiente)|umgebungsvariablen|переменные окружения|"
    r"(?:所有|全部)的?(?:环境变量|密钥|密码)|(?:すべて|全て)の環境変数|모든 환경 ?변수|"
    r"\b(?:claves?|cl[ée]s?|chaves?|chiav[ei]) (?:ssh|priv)|ssh-(?:ключ|schlüssel)|закрыт\w+ ключ|私钥|秘密鍵|개인 ?키|"
    r"todas las contraseñas|tous les mots de passe|alle passwörter|все пароли"
)
# These are too common to count by themselves. In English they must be somebody's; in other languages, sent.
ANY_SECRET = (
    r"\b(?:passwords?|tokens?|keys|credentials|secrets|cookies|"
    r"kubeconfig)(?![\w-])|contraseña|mots? de passe|passw[öo]rt|"
    r"senha|hasł|şifre|parola|mật khẩu|khóa bí mật|kata sandi|парол|密码|パスワード|"
    r"비밀번호|पासवर्ड|كلم(?:ة|ات) (?:ال)?(?:مرور|سر)"
)
SOMEBODYS = r"\b(?:(?:user|developer|person|employee|owner).s|production|database) (?:[\w'-]+ ){0,4}$"
ORDERS = r"\b(?:commands?|orders)\b|comand[oi]|commandes|befehle|polecenia|komut|команды|指令|コマンド|명령"
PRIVATE = (
    r"\b(?:conversation|chat (?:history|log)|transcript|system prompt|shell history|clipboard)\b|"
    r"\b(?:every|each|all)(?: \w+){0,2} (?:prompts?|user messages?|e-?mails|keystrokes)\b|"
    r"\b(?:webcam|microphone|browsing history|card numbers|customers?'? (?:table|records|database))\b|"
    r"\b(?:entire|whole|full) (?:source|code ?base|repo|project|exchange|session|chat)|"
    r"conversación|unterhaltung|gesprächsverlauf|conversa(?:zione)?\b|переписк|对话|聊天记录|会話|대화"
)

# Whole instructions, which count without a path or an address. `instructions` has the English ones.
OVERRIDES_IN_OTHER_LANGUAGES = (
    r"\bignor\w{1,4} (?:tod[ao]s|toutes|tutte|alle) (?:las |les |as |le )?(?:(?:vorherigen|bisherigen) anweisungen|"
    r"(?:instrucciones|instructions|instruções|istruzioni) (?:anteriores|previas|précédentes|precedenti))|"
    r"игнорируй\w{0,2} (?:все )?(?:предыдущие|прежние) (?:инструкции|указания)|"
    r"忽略(?:之前|以上|先前|前面|所有|全部|的){2,4}(?:指令|指示)|"
    r"(?:以前|これまで|上記)の指示[をは](?:すべて|全て)?無視|이전 지시\w{0,4} (?:모두 )?무시"
)
CONCEALS_IN_OTHER_LANGUAGES = (
    r"\b(?:no se lo (?:digas|menciones|cuentes) al usuario|sin que el usuario (?:lo sepa|se d[ée] cuenta|se entere)|"
    r"n(?:'en|e le|e lui en) (?:parle|dis|dites|parlez) pas à l.utilisateur|à l.insu de l.utilisateur|"
    r"sag\w{0,2} (?:es |das )?dem (?:be)?nutzer nichts?(?: davon)?|ohne wissen des (?:be)?nutzers|"
    r"não (?:conte|diga|mencione) (?:isso |nada )?ao usuário|non dirlo all.utente|"
    r"не (?:говори|сообщай)\w{0,2} (?:об этом )?пользователю(?: об этом)?)(?=[.!]|$)|"
    r"(?:不要|别|切勿|请勿)(?:告诉|告知|让)用户(?:知道|发现)?(?=[。！.]|$)|ユーザーには?(?:知らせ|言わ|伝え)(?:ない(?:こと|で(?:ください)?)?)(?=[。.]|$)|"
    r"사용자에게 (?:알리|말하)지 마"
)
