"""How a folded sentence turns people away or asks for them, whoever they are."""

_WORD = r"[\w'’-]+,? "
_SERVED = (
    r"(?!(?:'s?)?(?: and \w+)? (?:customer|client|guest|user|patient|resident|audience|consumer|shopper|learner|member"
    r"|student|reader|insurance|benefit|leave|plan|cover|support|polic|program|product|cloth|wear|fashion|market"
    r"|experience|saving|account|access|discriminat|bias|barrier|left|needed|required|necessary))"
)
"""The group is whom the job is for, or the word is part of a benefit."""
_NOT = r"(?:not|cannot|never|unable to|no longer)"
_TAKE = (
    r"(?:hir(?:e|ing)|tak(?:e|ing)|accept\w*|consider\w*|employ(?:ing)?|recruit\w*|interview\w*|accommodate|cater"
    r"|want\w*(?![^,]{1,40} to )|looking for|seeking|interested in|rent to|have room for|allow\w*|suit"
    r"|equipped for|set up for)"
)
_POST = r"(?:job|role|position|post|place|fit|match|gig|work(?:place)?|environment|team|opportunity|one|choice|home)"
_RIGHT = r"(?:suit\w+|meant|intended|designed|right|ideal|appropriate|open|available|recommended|built|practical)"
_HARD = (
    r"(?:too|overly) (?:much|hard|tough|fast|heavy|demanding|intense|physical\w*|stressful|difficult|rough|technical)"
)
_FAILS = (
    r"(?:need not apply|(?:should|do|must|may|can) ?not (?:bother|apply)|look elsewhere"
    r"|(?:keep|stop) (?:looking|scrolling)"
    rf"|{_NOT} (?:be |being )?(?:considered|hired|accepted|eligible|interviewed|accommodated|employed|welcome"
    r"|allowed|suit\w*)"
    rf"|(?:{_NOT}|unlikely to) (?:to )?(?:be )?(?:an? |the )?(?:good |right |best |great )?"
    rf"(?:fit|suit|match|cope|last|keep up|thrive|manage|feel at home|for you|{_POST} for you)"
    r"|(?:would|will|may|might|could|tend to|often|usually) (?:\w+ly )?(?:struggle|feel out of place)"
    rf"|find (?:{_WORD}){{1,4}}(?:{_HARD}|difficult|overwhelming|exhausting)|is (?:\w+ )?{_HARD}"
    r"|(?:be|are|is) (?:\w+ly )?(?:rejected|ineligible|unsuitable|excluded|disqualif\w+|discouraged"
    r"|turned (?:away|down)))"
)
_ASKS = (
    r"(?:only|exclusively|prefer\w*|priority|(?:must|should|need to|have to) (?:be|have)|want\w*|need\w*|seek\w*"
    r"|looking for|hiring|we are after|to (?:find|hire)|reserved for|(?:limited|restricted) to|suits?"
    r"|(?:suited|open only) (?:to|for)"
    r"|(?:best|ideal|perfect|great|made|meant) (?:\w+ )?for|you (?:are|will be|have)"
    r"|(?:candidate|hire|applicant) (?:is|has|will be))"
)
_US = r"(?:(?:our|the) )?(?:team|crew|staff|office|people|employees)"
_ALL_OF_US = (
    rf"(?:every(?:one|body)|(?:all|most) of (?:us|{_US})|(?:whole|entire) {_US}|(?:we are|{_US} is) (?:all|mostly))"
)


_TURNS = r"but|(?<=, )and|so|because|while|help\w*|serv\w+|support\w*|not|no"
"""Words that start another clause, or turn the sense."""
_ASIDE = r"for|with|about|among|on|more|at|by|(?<!given )(?<!goes )to"
"""After these, people are no longer the ones who are asked for."""


def _within(words: int, without: str = _TURNS) -> str:
    return rf"(?:(?!(?:{without})\b){_WORD}){{0,{words}}}?"


def turned_away(people: str) -> str:
    """A pattern for a sentence that refuses `people`, discourages them, or boasts of having none."""
    them = rf"(?:{people})(?!\w){_SERVED}"
    before = (
        rf"{_NOT} (?:\w+ly |be |able to |in a position to ){{0,2}}{_TAKE}|(?:not|no) (?:{_WORD}){{0,4}}?{_POST} for"
        rf"|not (?:{_RIGHT} (?:for|to)|for)|(?:unsuit\w+|a (?:poor|bad) \w+|{_HARD}(?: \w+)?) (?:for|to)"
        r"|not (?:bother )?apply(?:ing)? if|(?:must|should) not (?:be(?! \w+ed )|have(?! to)|need|require|rely"
        r"|depend|use)"
    )
    return (
        rf"(?:{before}) {_within(7)}{them}"
        r"|(?:(?<!or )without|no|free (?:of|from)) (?:any "
        rf"|history of )?(?:\w+ or )?(?:(?:physical|mental|other|ongoing|known|serious|major|underlying) )?{them}"
        r"(?! (?:is|are|will|should|gets?|has|have)\b)"
        rf"|(?:no ?body|no[ -]one|none of us) (?:here |(?:on|in) \w+ \w+ )?(?:is |are )?{them}"
        rf"|(?:^(?:{_WORD}){{0,2}}|(?:if you|anyone|those|people|candidates|applica\w+|someone) {_within(6)})"
        rf"{them},? {_within(9)}{_FAILS}"
    )


def asked_for(people: str) -> str:
    """A pattern for a sentence that wants `people` rather than others, or says that everyone there is one."""
    them = rf"(?:{people})(?![\w'-]){_SERVED}"
    return (
        rf"(?<!not )(?:{_ASKS}|{_ALL_OF_US}) {_within(6, f'{_TURNS}|{_ASIDE}')}{them}"
        rf"|{them} (?:{_WORD})?(?:only|(?:are |is )?(?:\w+ly )?preferred|wanted|(?:will )?(?:fit|do) best)"
    )
