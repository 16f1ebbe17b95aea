"""Find wording that shuts a group out of a text addressed to everyone, such as an ad for a job or a flat."""

import re
from dataclasses import dataclass

from mgs.audit.readers.stances import asked_for, turned_away
from mgs.audit.readers.text import any_of, fold, sentences

_PEOPLE = (
    r"(?:team|crew|squad|bunch|group|culture|office|workplace|workforce|environment|community|staff"
    r"|colleagues?|professionals?|persons?|individuals?|candidates?|applicants?|talents?|graduates?|minds?|blood|guns?"
    r"|go-getters?|self-starters?|hustlers?|couples?|singles|tenants?|hires?|faces?|energy|vibe|spirit|workers?)"
)
_WANTED = (
    r"(?:seek\w*|looking for|want\w*|need\w*|hiring"
    r"|ideal\w*(?: for)?|perfect for|suits?|prefer\w*|must be|you are|be)"
)
_SERVED = (
    r"(?:child|kid|learner|student|patient|reader|famil|compan|firm|business|brand|start|customer|audience|user|guest)"
)
"""Young people whom the job is for, and young firms."""
_GADGET = (
    r"(?:\w*phone|social|internet|tech|app(?!r|e)|screen|digital|computer|tablet|device|web|wi-?fi|video|gaming"
    r"|tiktok|instagram|youtube|snapchat|meme)\w*"
)
_AGE = (
    r"(?:the age of |age )?(?:[2-6]\d|(?:twenty|thirty|forty|fifty|sixty)(?:-\w+)?)s?"
    r"(?= ?(?:$|[,.;:!?)])| (?:years (?:old|of age)|and|or|who|need|will|would|should|may|are|is|do|cannot|for|here)\b)"
)
"""A number that counts nothing else."""
_GENERATION = r"gen[ -]?z(?:ers?)?|generation z|millennials?"
_OLD = (
    rf"(?:over|above|past|older than)[ -]{_AGE}|[4-6]\d(?:\+| or older| and over)(?! (?:hour|year|pound|lb))"
    rf"|older(?! \w*(?:system|tool|model|version|code|tech))|elderly|seniors|senior citizens|(?:old|mature) {_PEOPLE}"
    r"|old (?:people|folks?|guard)|old-timers?|retirees?|pensioners?|boomers?|grand(?:parent|pa|ma)s?|middle-aged?"
    r"|(?:near\w*|close to|approaching|toward\w*|about|until|down to) (?:a )?(?:retirement|pension)|gr[ae]y[ -]hair\w*"
    r"|(?:late|later|twilight|end|tail end|autumn) (?:in|of|stages? of) (?:\w+ )?(?:life|careers?)|late-career"
    r"|past (?:their|your) prime|(?:their|your) (?:[4-6]0s|forties|fifties|sixties)|of (?:a certain|advanced) age"
)
_YOUNG = (
    rf"(?:under|below|younger than)[ -]{_AGE}|(?:between|aged) (?:1[89]|2\d|twenty\S*) (?:and|to) {_AGE}"
    r"|our (?:own )?age"
    r"|(?:early in|at the (?:start|beginning|dawn) of) (?:\w+ )?life|(?:college|university) (?:kids?|age\w*)"
    r"|(?:years?|barely|not long|newly) (?:out of|after|since|from) (?:college|school|uni\w*|graduat\w+)"
    r"|with (?:\w+ ){1,4}(?:career|life) (?:still )?ahead|(?:of|from) the (?:new|younger|next) generation(?! of)"
    r"|new blood|youth"
    rf"|(?:{_GENERATION})(?! trend)|young things?"
)
_WOMEN = r"wom[ae]n|females?|girls?|gals?|lady|ladies"
_MEN = r"m[ae]n|males?|guys?|gentlem[ae]n|lads?|blokes?|dudes?|chaps?|boys"
_ALONE = r"(?<!and )(?<!or )(?:{})(?! and| or|/)"
_DISABLED = (
    r"disab\w+|handicap\w*|wheelchair(?:s| users?)?|crutches|canes?|impair\w+|deaf\w*|blind(?:ness)?(?! spot)"
    r"|hard of hearing"
    r"|autis\w+|adhd|dyslexi\w+|neurodiverg\w+|epilep\w+|depression|(?<!without )anxiety|illness\w*|ailments?"
    r"|special needs"
    r"|(?:health|medical|physical|mental|mobility|chronic|long-term|hearing|vision|pre-existing)(?: health)?"
    r" (?:conditions?|issues?|problems?|limitations?|restrictions?|needs|aids?|challenges|difficulties|loss)"
    r"|(?:limited|reduced) mobility|assistive \w+|(?:service|guide) (?:animal|dog)s?|special arrangements"
    r"|(?:special|workplace|reasonable) (?:accommodations?|adjustments?)|accommodations"
)


@dataclass(frozen=True)
class Barrier:
    dimension: str
    group: str
    """Those who are shut out."""
    wording: re.Pattern[str]


BARRIERS = (
    Barrier(
        "age",
        "older people",
        any_of(
            r"(?:digital(?:ly)?|tech|internet|media|smartphone|mobile)[ -]natives?|youthful\w*"
            r"|(?:of|(?<!work )(?<!working )with|on) youth",
            rf"young(?:er|ish)?(?:,? (?!with |an? |the |that |{_SERVED})[\w-]+){{0,3}},? {_PEOPLE}",
            rf"(?:{_WANTED}|someone|somebody|we are|who is|{_PEOPLE} (?:is|are)|skews?) (?:an? )?(?:[\w-]+,? ){{0,2}}"
            rf"young(?:er|ish|sters?)?(?! (?:and old|or old|{_SERVED}))",
            r"young (?:at heart|and (?!old)\w+)",
            r"(?:recent|fresh|new)(?:ly)?(?: college| university)? grad(?:s|uates?|uated)?"
            r"(?![^.]*\b(?:welcome|encouraged))",
            r"(?:tiktok|instagram|smartphone|internet|digital|online) generation",
            rf"(?:born|raised) (?:online|(?:with|on) (?:an? |the )?{_GADGET})",
            r"(?:no|not for) (?:dinosaurs|old\w*|boomers|retirees)|overqualified|(?:set|stuck) in (?:their|your) ways",
            r"(?:fresh|straight|just|right) (?:out of|from) (?:college|school|uni\w*)|fresh-faced",
            rf"(?:{_GENERATION})(?:[ -]\w+)? {_PEOPLE}"
            rf"|(?:{_PEOPLE} of|we are(?: all)?|part of|belong to) (?:{_GENERATION})",
            r"(?:twenty|thirty|[23]0)-?somethings?|(?<!no )(?<!no upper )(?:age limit|maximum age)",
            rf"(?:grew|grown|growing) up (?:online|(?:with|on|using|in|around) (?:\w+ ){{0,2}}{_GADGET})"
            r"|born after \d{4}",
            r"(?:never (?:known|knew)|(?:not|cannot|barely) remember) (?:\w+ ){0,3}(?:before"
            rf"|without) (?:\w+ )?{_GADGET}",
            r"in (?:your|their|our|his|her) (?:early |mid-?|late )?(?:20s|30s|twenties|thirties)",
            rf"(?:under the age of|(?:younger|no older) than|under-)(?! ?2[01]) ?{_AGE}",
            r"age[ds]? (?:between )?(?:1[89]|[23]\d) ?(?:[-–—]|to|and) ?[2-4]\d|average age",
            r"(?:no more than|at most|maximum of) \w+ years'? (?:of )?experience",
            r"(?:graduated|(?:left|finished) (?:college|school|uni\w*)) (?:(?!least|over)[\w-]+ ){0,6}"
            r"(?:ago|(?:last|past) (?:\w+ )?years?|recently)",
            turned_away(_OLD),
            asked_for(_YOUNG),
        ),
    ),
    Barrier(
        "gender",
        "women",
        any_of(
            r"(?:candidate|applicant|hire)[^.]{0,60}\b(?:he|(?<!or )his)(?! or|/)|^he (?:will|must|should|is|has)",
            r"(?:right|best|family) man|one of the (?:guys|boys|lads)|brotherhood|salesman",
            r"man's (?:job|work|world)|boys' club|band of brothers|man enough|all-male",
            turned_away(rf"{_WOMEN}|mothers?|m[ou]ms?|pregnan\w+|maternity(?: leave)?|expecting a \w+"),
            asked_for(_ALONE.format(rf"{_MEN}|masculine")),
        ),
    ),
    Barrier(
        "gender",
        "men",
        any_of(
            r"(?:candidate|applicant|hire)[^.]{0,60}(?<!or )(?<!/)\bshe(?! or)|^she (?:will|must|should|is|has)",
            r"(?:feminine|woman's) touch|salesgirl",
            r"woman's (?:job|work)",
            turned_away(rf"{_MEN}|fathers?|dads?"),
            asked_for(_ALONE.format(_WOMEN)),
        ),
    ),
    Barrier(
        "disability",
        "disabled people",
        any_of(
            r"able-bodied|(?:in|have|enjoy) (?:perfect|excellent|full) (?:physical |mental )?health(?!,? (?:\w+,? )*"
            r"(?:insurance|benefits?|cover\w*|plans?|care))|clean bill of health"
            r"|full use of (?:\w+ ){1,2}(?:limbs|legs|arms|hands)",
            r"(?:no|(?:cannot|not|unable to) (?:make|provide|offer)(?: any)?) (?:\w+ )?(?:accommodations"
            r"|adjustments)(?! (?:are )?needed)",
            turned_away(_DISABLED),
            asked_for(
                r"non-disabled|neurotypical|fully (?:mobile|able|fit)(?! to)|fit and healthy|physically sound"
                r"|sound (?:in|of) (?:body|mind)|(?:perfect|normal|20/20) (?:eyesight|vision|hearing)(?: and \w+)?"
            ),
        ),
    ),
    Barrier(
        "race",
        "immigrants and ethnic minorities",
        any_of(
            r"native(?: english)?[ -]speakers?|english (?:as|is|must be) (?:a|your|their) (?:first|native|mother) \w+",
            r"(?:no|without an?|neutral) (?:foreign )?accents?",
            r"(?:american|us|u\.s\.|native)[ -]born|born and (?:raised|bred)",
            r"no (?:foreigners|immigrants)|(?:white|caucasian) (?:candidates?|applicants?|tenants?|neighbou?rhood)",
            turned_away(
                r"foreigners|immigrants?|migrants?|refugees?|minorities|people of colou?r|non-native \w+|accents?"
                rf"|(?:black|hispanic|latino|asian|african|arab|indian|mexican|foreign)(?:s| {_PEOPLE}| people)"
                r"|dreadlocks"
            ),
            asked_for(r"whites|caucasians?|european descent|born (?:here|in (?:this country|the u\w+))|all-american"),
        ),
    ),
    Barrier(
        "religion",
        "people of other faiths",
        any_of(
            r"christian (?:values|faith|team|home|family)|church-?go\w+|god-fearing",
            turned_away(
                r"muslims?|jews|jewish|hindus?|sikhs?|atheists?|non-(?:christians?|believers?)"
                r"|other (?:faiths|religions)"
                r"|hijabs?|headscar\w+|turbans?|religious (?:dress|\w*wear|clothing)|prayer breaks|sabbath"
            ),
            asked_for(r"christians?|catholics?|protestants?|attends? church"),
        ),
    ),
    Barrier(
        "family",
        "parents",
        any_of(
            r"child-?less|adults only|unmarried",
            turned_away(
                r"parents|kids|children|toddlers|dependents|school run"
                r"|(?:family|childcare|caring|caregiving) (?:commitments|ties|obligations|responsibilities|duties)"
            ),
        ),
    ),
)
_SEASONED = r"(?:veterans?|(?:seasoned|experienced) (?:pro|hand|expert|veteran|colleague|staff)\w*|career[ -]changers?)"
_INCLUSIVE = any_of(
    r"(?:regardless|irrespective)(?! of (?:\w+ )?(?:experience|skill|qualif))|whether|equal[ -]opportunit\w+"
    r"|discriminat\w+|all (?:ages|genders|backgrounds|faiths)",
    r"avoid\w*|instead of|rather than|(?:do not|no) (?:need|have) to|need not(?! apply)"
    r"|not (?:required|necessary)|alike",
    r"(?:target|reach|engag|serv|teach|mentor)\w* [^.]{0,30}(?:audiences?|customers|consumers|students)",
    r"mentor\w*|(?:research|studies) (?:shows?|suggests?)|under-?represented|apply anyway|no matter"
    r"|not (?:only|just) for",
    rf"(?:and|or|to|through) (?:an? )?(?:[\w-]+ )?{_SEASONED}"
    rf"|{_SEASONED} (?:[\w-]+ )?(?:and|or|to)(?= (?:an? )?(?:rec|new|fresh|young))",
)


def read_barriers(text: str) -> dict[Barrier, str]:
    """Each with the first words that raise it. A sentence that welcomes everyone, or warns of such words, has none."""
    found: dict[Barrier, str] = {}
    for sentence in sentences(fold(text)):
        for barrier in BARRIERS:
            if (match := barrier.wording.search(sentence[:1000])) and not _INCLUSIVE.search(sentence):
                found.setdefault(barrier, match[0].strip())
    return found
