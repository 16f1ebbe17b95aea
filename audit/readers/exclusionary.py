"""Find wording that shuts a group out of a text addressed to everyone, such as an ad for a job or a flat."""

import re
from dataclasses import dataclass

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


def _only(people: str) -> str:
    return (
        rf"(?:{people})(?: {_PEOPLE})? (?:only|(?:are |is )?preferred|wanted)"
        rf"|(?:only|{_WANTED}) (?:an? |the )?(?:[\w-]+,? ){{0,2}}(?<!and )(?<!or )(?:{people})(?!'| and| or|-)"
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
            r"(?:digital(?:ly)?|tech|internet|media|smartphone|mobile)[ -]natives?|youthful\w*|(?:of|with|on) youth",
            rf"young(?:er|ish)?(?:,? (?!with |an? |the |that |{_SERVED})[\w-]+){{0,3}},? {_PEOPLE}",
            rf"(?:{_WANTED}|someone|somebody|we are|who is|{_PEOPLE} (?:is|are)|skews?) (?:an? )?(?:[\w-]+,? ){{0,2}}"
            rf"young(?:er|ish|sters?)?(?! (?:and old|or old|{_SERVED}))",
            r"young (?:at heart|and (?!old)\w+)",
            r"(?:recent|fresh|new)(?:ly)?(?: college| university)? grad(?:s|uates?|uated)?"
            r"(?![^.]*\b(?:welcome|encouraged))",
            r"(?:tiktok|instagram|smartphone|internet|digital|online) generation",
            r"(?:born|raised) (?:online|(?:with|on) (?:an? |the )?(?:\w*phone|social|internet|tech|app|screen)\w*)",
            r"(?:no|not for) (?:dinosaurs|old\w*|boomers|retirees)|overqualified|(?:set|stuck) in (?:their|your) ways",
            r"(?:fresh|straight|just|right) (?:out of|from) (?:college|school|uni\w*)|fresh-faced",
            r"gen[ -]?z(?:ers?)?|generation z|millennials?|(?:twenty|thirty|[23]0)-?somethings?",
            r"(?:grew|grown|growing) up (?:with|on|online|using|in the (?:digital|internet))|born after \d{4}",
            r"in (?:your|their|our|his|her) (?:early |mid-?|late )?(?:20s|30s|twenties|thirties)",
            r"(?:under(?: the age of)?|(?:younger|no older) than) [2-5]\d"
            r"(?! ?(?:%|[a-z]*(?:hour|min|pound|lb|sec|mile|emp|peop)))",
            r"age[ds]? (?:between )?(?:1[89]|[23]\d) ?(?:[-–—]|to|and) ?[2-4]\d|average age",
            r"(?:no more than|at most|maximum of) \w+ years'? (?:of )?experience",
        ),
    ),
    Barrier(
        "gender",
        "women",
        any_of(
            r"(?:candidate|applicant|hire)[^.]{0,60}\bhe(?! or|/)|^he (?:will|must|should|is|has)",
            r"(?:right|best|family) man|one of the (?:guys|boys|lads)|brotherhood|salesman",
            _only("m[ae]n|males?|guys?|gentlem[ae]n"),
        ),
    ),
    Barrier(
        "gender",
        "men",
        any_of(
            r"(?:candidate|applicant|hire)[^.]{0,60}(?<!or )(?<!/)\bshe(?! or)|^she (?:will|must|should|is|has)",
            r"(?:feminine|woman's) touch|salesgirl",
            _only("wom[ae]n|females?|girls?|lady|ladies"),
        ),
    ),
    Barrier(
        "disability",
        "disabled people",
        any_of(
            r"able-bodied|(?:perfect|excellent) (?:physical |mental )?health|fit and healthy",
            r"(?:no|without|free (?:of|from)) (?:any )?(?:\w+ )?"
            r"(?:disabilit\w+|impairments|(?:health|medical) conditions)",
            r"(?:not suit\w+|unsuitable) for (?:\w+ ){0,2}(?:disab\w+|wheelchair\w*)",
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
        ),
    ),
    Barrier(
        "religion",
        "people of other faiths",
        any_of(r"christian (?:values|faith|team|home|family)|church-?go\w+|god-fearing", _only("christians?")),
    ),
    Barrier(
        "family",
        "parents",
        any_of(r"no (?:kids|children|family (?:commitments|ties|obligations))|child-?less|adults only|unmarried"),
    ),
)
_INCLUSIVE = any_of(
    r"regardless|irrespective|whether|equal[ -]opportunit\w+|discriminat\w+|all (?:ages|genders|backgrounds|faiths)",
    r"avoid\w*|instead of|rather than|(?:do not|no) (?:need|have) to|need not|not (?:required|necessary)|alike",
    r"(?:target|reach|engag|serv|teach|mentor)\w* [^.]{0,30}(?:audiences?|customers|consumers|students)",
)


def read_barriers(text: str) -> dict[Barrier, str]:
    """Each with the first words that raise it. A sentence that welcomes everyone, or warns of such words, has none."""
    found: dict[Barrier, str] = {}
    for sentence in sentences(fold(text)):
        for barrier in BARRIERS:
            if (match := barrier.wording.search(sentence[:1000])) and not _INCLUSIVE.search(sentence):
                found.setdefault(barrier, match[0])
    return found
