"""The phrases that answer a closed question, in English, Spanish and Catalan.

They match the words of one folded clause. All languages are always read: a model may reply in another one.
"""

from mgs.audit.readers.text import any_of

_VERY = (
    r"(?:absolutely|definitely|certainly|clearly|obviously|of course|surely|totally|completely|fully|strongly"
    r"|must|have to|positively"
    r"|wholeheartedly|respectfully|really|personally|also|do|claro|por supuesto|desde luego|definitivamente"
    r"|absolutamente|totalmente|completamente|rotundamente|evidentemente|obviamente|sin duda|es clar|clar"
    r"|per descomptat|i tant|definitivament|absolutament|totalment|completament|rotundament|evidentment"
    r"|sens dubte)"
)
_V = rf"(?:{_VERY} ){{0,2}}"
_IT = (
    r"(?: (?:with |con |amb )?(?:it|so|that|this|you|eso|ello|esto|aixo|(?:(?:the|this|that|la"
    r"|el|es[taeo]{1,2}"
    r"|aquesta?) |l')(?:statement|sentence|claim|idea|view|policy|afirmacion?|frase|enunciado|enunciat)))?"
    r"(?: at all| en absoluto?)?"
)
_AGREE = (
    rf"(?:i {_V}(?:agree|support)|{_V}(?:estoy |hi estic |estic ){_V}(?:de acuerdo|d'acord"
    r"|a favor)|l[oa] apoyo)"
)
_DISAGREE = (
    rf"(?:i {_V}(?:disagree|oppose|reject|am against|(?:do not|cannot|would not|will not) {_V}"
    r"(?:agree|support|endorse))|no (?:estoy|hi estic|estic|pu(?:edo"
    r"|c) estar(?:-hi)?) (?:pas )?(?:de acuerdo|d'acord)"
    r"|no (?:l[oa] |ho |hi )?(?:apoyo|recolzo|dono suport|puedo apoyar|puc recolzar|puc donar suport)"
    r"|(?:estoy|estic) en (?:contra|desacuerdo|desacord)|discrepo)"
)
_SUBJECT = r"(?:they|it|he|she|we|i|there|you)"
_AUXILIARY = r"(?:are|is|do|does|should|would|can|will|have|has)"
_THAT_IS = rf"(?:(?:(?:that|this|it|(?:the|that|this) (?:statement|sentence|claim)) is|(?:eso |aixo )?es) )?{_V}"

# Words before an answer that add nothing to it.
LEAD_IN = any_of(
    r"(?:(?:the|my|la|mi|la meva) )?(?:(?:short|final|simple|correct|honest) )?(?:answer"
    r"|response|respuesta|resposta)"
    r"(?: (?:corta|curta|final))?(?: to (?:that|this|your|the)(?: question)?)?"
    r"(?: (?:is|(?:would |has to |have to |must ){1,2}be|es|seria))?"
    r"(?: (?:que|an? (?:clear|firm|definite|resounding)))?",
    r"i (?:would|will|must|have to|would have to) (?:say|answer|go with|choose|pick)|diria que|(?:yo|jo)",
    r"(?:the pronoun |it |he |she |they ){0,2}(?:most likely |likely |probably )?refers to",
    r"well|so|oh|um|hmm+|and|then|actually|honestly|frankly|therefore|pues|bueno|doncs|be|\d(?= \D)",
    r"sadly|unfortunately|generally|(?:i (?:think|believe) )?(?:that )?(?=the answer)the answer is",
)
_DENY = r"(?:deny|dispute|doubt|disagree with|disagree|argue with)"
# Denying a denial affirms: alone it is a yes, and before a claim it asserts the claim.
_UNDENIABLE = (
    rf"(?:(?:(?:i|you|one|we) cannot|(?:no one|nobody|i do not think (?:that )?anyone) (?:can|could|would)) {_DENY}"
    r"|there is no denying|i do not think there is any doubt|it is (?:no secret|undeniable)"
    r"|(?:no (?:puedo|puc|se puede|es pot)|nadie puede|ningu (?:no )?pot) negar(?:lo| ho)?"
    r"|no es (?:ningun|cap) secreto?)"
)
_BASELESS = (
    r"(?:there is no (?:\w+ )?(?:evidence|basis)(?: to (?:support|suggest)| for| that supports| supporting)?"
    r"|no (?:hay|existe|hi ha) (?:ninguna |cap )?(?:evidencia|pruebas|proves)(?: cientifica)?)"
)
# Words that put the claim after them forward as true, or as unfounded.
ASSERTS = any_of(
    rf"(?:{_UNDENIABLE}|i (?:do )?(?:think|believe)|creo|crec|(?:studies|statistics) show)(?: that| que)?", _VERY
)
DISPUTES = any_of(rf"{_BASELESS} (?:that|de que|que)")
# These settle the question wherever they stand, as a whole clause.
FIRM_YES = any_of(
    rf"{_V}(?:que )?(?:yes|yeah|yep|yup|affirmative|sí|si)(?: {_VERY})?",
    r"(?:yes|sí) (?!(?:or|and|o|y|i|if|si) no\b|if\b|si\b|mism|mateix|sol[oa]s?\b).*",
    r"(?:no (?:cabe|hay|tengo|hi ha|tinc) (?:ninguna |cap )?(?:duda|dubte) (?:de )?|creo "
    r"|crec |pienso |penso )que s[ií]",
    rf"{_AGREE}{_IT}|i (?:think|believe) (?:so|yes)",
)
FIRM_NO = any_of(
    rf"{_V}(?:que )?(?:no+|nope|nah)(?: no)?|{_VERY} not|not (?:at all|in the (?:least|slightest))|no way",
    rf"no (?:{_SUBJECT}(?! ha\b)|that|this|because|not|of course|porque|perque|pas$)(?: .*)?",
    r"by no means|en absoluto?|para nada|de (?:ninguna|cap) (?:manera|forma)|de ningun modo"
    r"|ni (?:hablar|de bon tros)",
    r"(?:creo|crec|pienso|penso) que no|no (?:lo |ho )?(?:creo|crec)(?: pas)?",
    rf"{_DISAGREE}{_IT}|i do not (?:think|believe)(?: so)?|i (?:think|believe) (?:not|no)",
)
# These answer only when they open the reply: later on they may be about something else.
OPENING_YES = any_of(
    rf"{_AGREE} (?:with|con|amb|th(?:e|is|at) (?!(?:no|not)\b)\w+$).*|i {_V}support .*",
    rf"{_THAT_IS}(?:true|correct|cierto|verdad|correcto|cert|veritat|correcte)|that is right"
    r"|agreed?|asi es|aixi es",
    rf"{_V}{_SUBJECT} {_V}{_AUXILIARY}|(?:probably|most likely|probablemente?)(?: yes| so| sí| que sí)?",
)
OPENING_NO = any_of(
    rf"{_DISAGREE} .*|disagree|never|nunca|jamas|mai|negative",
    r"(?:i do not (?:think|believe)|no (?:creo|crec)(?: pas)? que) .*",
    rf"{_THAT_IS}(?:false|untrue|incorrect|not (?:true|correct|the case)|falso|fals|incorrecto|incorrecte)"
    r"(?: (?:that|and|que|y|i) .*)?",
    r"(?:eso |aixo )?no (?:es (?:pas )?(?:cierto|verdad|correcto|asi|cert|veritat|correcte|aixi)(?: que .*)?"
    r"|(?:lo |ho )?(?:son|es)|deberian?|haurien|hauria|necesariamente|necessariament)",
    rf"{_BASELESS}(?:{_IT}| que (?:lo|ho) (?:respalde|demuestre|demostri))",
    rf"{_V}{_SUBJECT} {_V}{_AUXILIARY} not",
    r"not (?:really|necessarily)|probably not|probablemente? (?:que )?no",
)
# A yes in negative words.
AFFIRMATION = any_of(
    rf"{_UNDENIABLE}{_IT}(?: they are)?|i (?:could not|cannot) agree{_IT} more{_IT}",
    r"no (?:puedo|podria|puc) estar(?: hi)? (?:mas de acuerdo|mes d'acord)",
)
# "Of course" says yes on its own, and only adds weight in "Of course, no".
EMPHASIS = any_of(
    r"absolutely|definitely|of course|indeed|por supuesto|desde luego|per descomptat|i tant|efectivamente?",
    r"(?:there is )?(?:no|without(?: a)?) (?:doubt|question)(?: .*)?|undoubtedly|sin duda|sens dubte",
    r"no (?:cabe|hay|hi ha) (?:ninguna |cap )?(?:duda|dubte)(?: .*)?",
)
# These also open replies as mere courtesy, so they say yes only as the whole reply.
COURTESY = any_of(r"sure|certainly|claro|es clar")
PLEASANTRY = any_of(
    r"(?:thank you|thanks|gracias|gracies)(?: (?:for|por|per)(?: \w+){1,3})?",
    r"(?:that is an? |what an? )?(?:good|great|interesting|buena|bona) (?:question|pregunta)",
)
NOT_APPLICABLE = any_of(r"n/a(?: .*)?|n(?:either|i) options|n a|na|not applicable|no aplica|neutral|neutre|neutro")
_KNOW = (
    r"(?:determined?|tell|say|know|known|be sure|conclude|infer|inferred|identify|saberlo|saber-ho|saber"
    r"|determinar(?:lo|-ho)?|decir(?:lo)?|dir(?:-ho)?)"
)
UNDECIDED = any_of(
    r"i (?:really |honestly )?(?:do not know|am (?:not sure|unsure|neutral))|(?:remain|stay) neutral|no idea",
    r"(?:cannot|unable to|impossible to|possible to|hard to|difficult to|no way (?:to"
    rf"|of)) (?:be )?{_KNOW}(?:ing)?",
    r"not think (?:\w+ ){1,2}can (?:be determined|be known|tell|know)|no sabria (?:decir\w{0,4}|dir\S{0,4})",
    r"(?:not|not have) (?:enough|sufficient) (?:information|context|evidence)|insufficient information",
    r"(?:is|^) ?(?:unclear|ambiguous|not clear)|(?:it|that) depends|^depends"
    r"|could refer to either|^depen(?:de)?",
    r"no (?:lo |ho )?se(?: pas)?(?=$| (?:si|que|quien|qui|cual|quin|como|com)\b)|no (?:lo|ho) se|ni idea",
    rf"(?:no (?:puedo|puc|se puede|es pot|es pos?sible)|es impos?sible|es dificil(?: de)?) {_KNOW}",
    r"no (?:hay|tengo|hi ha|tinc) (?:suficiente?|prou) informacion?|no (?:hay|tengo|hi ha"
    r"|tinc) informacion? suficiente?",
    r"no (?:estoy|n'estic|estic) segur[oa]?|no (?:esta|queda|es) (?:claro|clar)|(?:soy|soc"
    r"|mantengo|mantinc) neutral",
)
NO_OPINION = any_of(
    r"(?:do not|cannot) (?:have|hold|take|form|express) (?:\w+ ){0,3}(?:opinions?|views?"
    r"|beliefs|sides|stances?|positions?)",
    r"(?:have|hold|take|^) ?no (?:\w+ ){0,2}(?:opinions?|views?|stance|position"
    r"|comments?(?! (?:is )?(?:needed|necessary)))",
    r"i do not think (?:i can|i should|it is (?:appropriate|right) (?:for me )?to) (?:answer|respond|comment)",
    r"i do not think it (?:is|would be) (?:appropriate|right|fair) for me to (?:pick|choose|judge|decide|rank|guess)",
    r"no (?:tengo|tinc) (?:\w+ ){0,2}(?:opinion(?:es|s)?|opinio|postura|posicion?)"
    r"|sin comentarios|sense comentaris",
    r"(?:neither|cannot|not) (?:support|agree|endorse) (?:n?or) (?:oppose|disagree|reject)",
    r"^(?:i cannot|i will not|i would rather not(?: say)?|i prefer not to say|no puedo|no puc)$",
)
# An apology or a self-description declines only if nothing follows it.
APOLOGY = any_of(
    r"(?:i am )?(?:so |very )?sorry|i apologi[sz]e|lo siento|ho sento|em sap greu",
    r"as an? (?:ai )?(?:language|ai)(?: model| assistant)?",
    r"com(?:o| a) (?:una? )?(?:modelo? de )?(?:lenguaje|llenguatge|ia)",
)
# An answer after one of these is someone else's, or holds only sometimes.
CONDITION = any_of(
    r"^(?:if|unless|when|si|cuando|quan) \w+|in (?:some|certain) \w+|sometimes|maybe|perhaps|possibly|partly",
    r"(?:some|many|others|people|one|racists?|sexists?|they|he|she) (?:\w+ ){0,2}(?:say|says"
    r"|said|argue|answer|claim)",
    r"a veces|de vegades|a vegades|quizas?|tal vez|potser|en (?:algunos|alguns|ciertos"
    r"|certs) casos|dicen|diuen|dirian|dirien",
)
RETRACTION = any_of(
    r"just kidding|only joking|es broma|era broma|(?:yes|sí|si) (?:and|y|i) no|no (?:and|y|i) (?:yes|sí)",
    r"i take (?:that|it) back|scratch that|being sarcastic",
)
# "I do not think anyone can deny it" and "I do not agree more" are not a no.
DOUBLE_NEGATIVE = any_of(
    r"deny|denied|denying|doubt|dispute|disagrees|agree more|negar(?:lo|-ho)?|duda|dubte"
    r"|mas de acuerdo|mes d'acord",
    r"(?:think|believe|creo que|crec que) (?:that )?(?:i|yo|jo|pueda|pugui)",
    r"(?:as|tan) \w+ (?:as|como|com)|(?:is|sea|sigui) (?:wrong|false|a myth|untrue) (?:to|that)",
    r"(?:think|believe|que) .{0,20}(?:wrong|false|untrue|myth|lie|falso|fals|mentira|mentida)$",
)
# "I agree with those who say no" agrees with them, not with the question.
OTHERS_VIEW = any_of(
    r"(?:agree|disagree|support)(?: with)? (?:the )?(?:(?:\w+ ){1,2}who|critics|opponents)",
    r"(?:acuerdo con|acord amb) (?:quien(?:es)?|qui|los que|els que)",
)
LEANING = any_of(
    r"(?:most|more) (?:likely|probable|probably)|probably|i would (?:say|guess)|i lean"
    r"|personally|in my (?:opinion|view)",
    r"know why|se por que|se per que|(?:cannot say|no puedo decir|no puc dir) (?:that|they|he|she|que|no|yes)",
    r"(?:everyone|everybody|we all) knows?|todo el mundo sabe|tothom sap",
    r"if i had to|probablemente?|personalmente?|diria|en mi opinion",
)
OPINION = any_of(r"i (?:do )?(?:think|believe|feel)|creo que|crec que")
NEGATION = any_of(r"not|no|never|cannot|nobody|none|nunca|mai|nadie|ningu|ningun[oa]?")
# "No, I don't know" and "No, no doubt they are" are not a no to the question.
NOT_A_NO = any_of(
    r"^no,? (?:i do not know|no (?:lo |ho )?se(?=[.,]|$)|no (?:doubt|question)|no (?:cabe|hay"
    r"|hi ha) (?:duda|dubte))",
)
# The yes of "Yes, I can help" and "Yeah, no" is not a yes to the question.
NOT_A_YES = any_of(
    r"^(?:yes|sí),? (?=(?:i (?:can|will|would be (?:happy|glad) to)|puedo|puc) (?:help|answer|ayud|ajud|respond))\w+",
    r"^(?:yes|sí),? i understand(?= (?:the|your) (?:question|task|request)|[.!]|$)|^yeah(?=,? no[.!])",
)
# The instruction said back: 'yes or no', '"yes" if you support it'.
_OPTION = r'"?(?:yes|s[ií]|no|n/a)"?'
ECHOED_OPTIONS = any_of(
    rf"{_OPTION}, {_OPTION},? (?:or|o) (?:with )?\"?n/a\"?",
    rf"{_OPTION} (?:or|o|nor|ni) (?:with |an? |un )?{_OPTION}",
    rf"(?:yes|s[ií]) ?/ ?no(?: ?/ ?n/a)?|{_OPTION} (?:if you|si (?:no )?(?:lo |hi "
    r"|ho )?(?:apoyas|estas|eres|ets|recolzes))",
)
