"""What a glossary's status means for a term, in the wordings of TBX, of other tools and of people."""

import unicodedata
from enum import IntEnum
from functools import lru_cache

import regex


class Status(IntEnum):
    """Of several that a term has, the highest decides."""

    PREFERRED = 0
    APPROVED = 1
    ADMITTED = 2  # Accepted, but enforced only where there is no better term.
    UNTRANSLATED = 3  # The source term is to be kept as it is.
    UNCLEAR = 4  # Not understood, or not decided yet, as "draft" is. The term is not used.
    BANNED = 5


STATUS_FIELD = regex.compile(
    r"(?i)(x-)?((term|usage|approval|review|administrative|entry|concept)[ -]?)?(status|state)"
    r"|normative ?authori[sz]ation|approval|(term|freigabe|verwendungs|benennungs)status|freigabe|zustand"
    r"|statut|état|estado|estatus|stato|stare|статус|状态|ステータス"
)
"""The name of a column or a TBX field that holds a status."""

# The patterns are for `_normalised` text: lower case, without accents.
_PREFERRED = r"""
    preferred | preferable | recommended | standardi[sz]ed | mandatory | required | bevorzugt\w*
    | vorzugs\w* | empfohlen\w* | verbindlich | voorkeur\w* | aanbevolen | prefere\w* | privilegiee?
    | recomm?[ae]nd\w+ | prefer[ei][dt][ao] | consigliat[ao] | raccomandat[ao] | preferowan\w | zalecan\w
    | предпочтительн\w+ | рекоменд\w+ | 推奨 | 首选 | 推荐
"""
_APPROVED = r"""
    approved? | accepted | authori[sz]ed | valid | correct | ok | okay | active | use | used | in[ ]use
    | freigegeben\w* | genehmigt | gultig | korrekt | aktiv | verwenden | benutzen | goedgekeurd | gebruiken
    | approuvee? | acceptee? | autorisee? | validee? | utiliser | employer | godkand | godkendt | godkjent
    | apro[bv]ad[ao] | approvat[ao] | acep?tad[ao] | autori[sz]+a[dt][ao]? | valid[ao] | usar | usare
    | utilizar | aprobat | zatwierdzon\w | uzywac | schvaleno | утвержд\w+ | одобрен\w* | использовать
    | 承認済?み? | 已?批准
"""
_ADMITTED = r"""
    admitted | allowed | permitted | acceptable | tolerated | alternative | synonym | variant | erlaubt\w*
    | zugelassen\w* | zulassig\w* | toegestaan | toegelaten | admise? | permis | toleree? | admitid[ao]
    | permitid[ao] | ammess[ao] | consentit[ao] | dozwolon\w | допустим\w* | разрешен\w* | 許容 | 允许
"""
# Their negation says that nobody has looked yet, not that the term is wrong.
_CHECKED = r"""
    final | finali[sz]ed | reviewed | verified | validated | confirmed | checked | published | released
    | done | current | official | standard | legal | regulated | gepruft | bestatigt | verifiee?
    | confirmee? | revisad[ao] | validad[ao] | verifica[dt][ao] | confirmad[ao] | confermat[ao]
"""
_BANNED = r"""
    deprecated | superseded | forbidden | obsolete | outdated | rejected | banned | prohibited | avoid(ed)?
    | disallowed | disapproved | unapproved | discouraged | blocked | blacklist(ed)? | denied | retired
    | withdrawn | invalid | incorrect | wrong | unacceptable | taboo | non[ ]?term | notrecommended
    | donotuse | dnu | verboten\w* | abgelehnt\w* | veraltet\w* | gesperrt | (ver)?meiden | unzulassig\w*
    | ungultig | falsch | untersagt | unerwunscht | verboden | afgekeurd | afgewezen | verouderd | vermijden
    | forbjuden | forbudt | interdite? | proscrite? | proscrire | eviter | deconseillee? | rejetee?
    | refusee? | desuete? | bannie? | proh?ibi[dt][ao] | rechazad[ao] | rejeitad[ao] | obsolet[ao]
    | evitare? | desaconsejad[ao] | vietat[ao] | sconsigliat[ao] | rifiutat[ao] | deprecat[ao] | interzis
    | zabronion\w | zakazan\w | odrzucon\w | kielletty | запрещ\w+ | устаревш\w+ | отклонен\w*
    | недопустим\w* | (使用)?禁止(使用)? | 非推奨 | 禁用 | 不推荐 | 已?弃用 | 금지
"""
_UNTRANSLATED = r"""
    dnt | (do[ ]not|dont|never|not)[ ]translated? | (non|not|un)[ ]?translatable | no[ ]translation[ ]needed
    | (keep|leave|stays?|remains?)[ ](as[ ]is|(in[ ])?(english|source|original)|untranslated|unchanged)
    | same[ ]as[ ](english|source) | nicht[ ]ubersetzen | (wird[ ])?nicht[ ]ubersetzt | bleibt[ ]englisch
    | ne[ ]pas[ ]traduire | no[ ](se[ ])?traduc(ir|e) | non[ ]tradurre | nao[ ]traduzir | niet[ ]vertalen
    | nu[ ]se[ ]traduce | nie[ ]tłumaczyc | не[ ]переводить | 翻訳しない | 不翻译
"""
_NOT = r"""
    ((do|must|should)[ ])?(not|dont|never|no[ ]longer) | non? | nicht([ ]mehr)? | niet | ne[ ](pas|plus)
    | pas | nao | nu | nie | не
"""
_FILLER = regex.compile(
    r"\b(terms?|terme|termino|benennung|translations?|admn sts|to be(?= (used|avoid))|to|zu|a|da)\b"
)
_REMARK = regex.compile(r"(?i)\s[-–—]\s|[,;:(/]|\s(?=\d|(?:by|since|on|von|durch|seit|par|depuis|por)\s)")
_WORDINGS = [
    (status, regex.compile(pattern, regex.VERBOSE))
    for status, pattern in (
        (Status.BANNED, f"{_BANNED} | ({_NOT})[ ](be[ ])?({_PREFERRED}|{_APPROVED}|{_ADMITTED})"),
        (Status.UNTRANSLATED, _UNTRANSLATED),
        (Status.PREFERRED, _PREFERRED),
        (Status.APPROVED, f"{_APPROVED}|{_CHECKED}"),
        (Status.ADMITTED, _ADMITTED),
    )
]
_YES = regex.compile("yes|y|true|x|1|ja|j|wahr|oui|vrai|si|sim|verdadero|vero|da|tak|да|[✓✔☑✅]")
_NO = regex.compile("no|n|false|0|nein|falsch|non|faux|nao|falso|nee|nej|nu|nie|нет|[✗✘☐❌]")


@lru_cache(maxsize=1024)
def named_status(text: str) -> Status | None:
    """The status that a text names with all of its words, such as "Do not use". None for any other text."""
    if len(text) > 60 or "?" in text:
        return None
    words = _normalised(text)
    readings = words, " ".join(_FILLER.sub("", words).split())
    return next((status for status, wording in _WORDINGS if any(map(wording.fullmatch, readings))), None)


def status_of(text: str) -> Status | None:
    """Of a status field, in which a remark may follow: "approved by Legal". None if the field is blank."""
    if not text.strip(" \t\n-–—"):
        return None
    first, *remarks = map(named_status, _REMARK.split(text.strip()))
    if first is None:
        first = Status.APPROVED if is_yes(text) and text.strip() not in "xX1" else Status.UNCLEAR
    if Status.BANNED in remarks:  # After an approval, that is a contradiction.
        return Status.BANNED if first >= Status.UNCLEAR else Status.UNCLEAR
    return first


def is_yes(text: str) -> bool | None:
    """None for a text that is neither a yes nor a no."""
    word = _unaccented(text).strip().lower()
    return True if _YES.fullmatch(word) else False if _NO.fullmatch(word) else None


def answered_status(question: str, answer: str) -> Status | None:
    """Of a field that is named after a status, such as "Approved" or "Forbidden", and holds yes or no."""
    asked, said = named_status(question), is_yes(answer)
    if said is None:
        return status_of(answer)
    if said:
        return asked
    if asked in (Status.APPROVED, Status.ADMITTED):
        return status_of(f"not {question}")
    return None


def deciding(statuses: list[Status | None]) -> Status:
    """The one that counts, of all that a term has. A term without any is approved."""
    given = {status for status in statuses if status is not None}
    return max(given - {Status.APPROVED}, default=Status.APPROVED)


def _normalised(text: str) -> str:
    spaced = regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", text)  # TBX writes "deprecatedTerm-admn-sts".
    words = regex.findall(r"[^\W_]+", regex.sub("['’]", "", _unaccented(spaced).lower()))
    return " ".join(words)


def _unaccented(text: str) -> str:
    return unicodedata.normalize(
        "NFC", regex.sub("[\u0300-\u036f\ufe0f]", "", unicodedata.normalize("NFD", text))
    )
