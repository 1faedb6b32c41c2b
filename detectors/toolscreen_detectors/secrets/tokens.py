"""Tokens known by their own shape."""

import re

from toolscreen_detectors.secrets.formats import Format
from toolscreen_detectors.secrets.values import is_random, is_stand_in

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
# The commonest providers, whatever the length: lengths change, and a token that was cut short still tells too much.
_PREFIXES = (
    "sk-", "sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_", "whsec_", "github_pat_", "ghp_", "gho_", "ghu_",
    "ghs_", "ghr_", "glpat-", "glrt-", "gldt-", "glptt-", "xoxa-", "xoxb-", "xoxc-", "xoxe-", "xoxp-", "xoxr-", "xoxs-",
    "xapp-", "AIza", "GOCSPX-", "pypi-Ag", "dckr_pat_", "dop_v1_", "doo_v1_", "shpat_", "shpss_", "shpca_", "shppa_",
    "sq0atp-", "sq0csp-", "lin_api_", "tskey-", "sb_secret_", "nvapi-", "pplx-", "figd_", "PMAK-", "NRAK-", "glsa_",
    "ATATT", "ATBB", "xkeysib-", "AGE-SECRET-KEY-", "hvs.", "hvb.", "dp.pt.", "dp.st.", "sntryu_",
    "pscale_tkn_", "pscale_pw_", "pscale_oauth_", "mdb_sa_sk_", "AKCp", "cfut_", "cfat_", "ramp_sec_", "xoxd-",
    "pat-na1-", "pat-na2-", "pat-eu1-", "gloas-", "glcbt-", "glft-", "glimt-", "glagent-", "glsoat-", "glc_eyJ",
    "dor_v1_", "bkua_", "CCIPAT_", "CCIPRJ_", "CFPAT-", "FLWSECK", "shippo_live_", "shippo_test_", "duffel_live_",
    "CLOJARS_", "lsv2_pt_", "lsv2_sk_", "pcsk_", "tvly-", "sk-lf-", "xaat-", "xapt-", "NRII-", "NRAA-",
    "fo1_", "tfp_", "ops_eyJ", "sgp_", "signkey-prod-", "tr_prod_", "xsmtpsib-", "mlsn.", "hcaik_",
    "access-production-", "pdl_live_apikey_", "APP_USR-", "cmVmdGtu", "rdme_",
)  # fmt: skip
_SHORT_PREFIXES = (
    "hf_", "npm_", "gsk_", "r8_", "xai-", "ntn_", "secret_", "sbp_", "nfp_", "sk_", "key-", "pul-", "dapi", "squ_",
    "sqp_", "sqa_", "phx_", "api_org_", "csk-", "jina_", "vcp_", "oy2",
)  # fmt: skip
_DOTTED_PREFIXES = ("ya29.", "SG.", "1//0", "sl.", "sk.eyJ", "dt0c01.", "xoxe.", "dp.st.", "dp.sa.", "dp.ct.")


def _issued(token: str) -> bool:
    """The part after a provider's prefix is random, unless this is an example or an identifier that starts alike."""
    mixed = not token.islower() and any(map(str.isdigit, token))
    return is_random(token, 12) or (mixed and is_random(re.sub("[-_]", "", token)))


def _prefixed(prefixes: tuple[str, ...], body: str) -> Format:
    pattern = f"{_START}(?:{'|'.join(map(re.escape, prefixes))}){body}"
    return Format("API_KEY", tuple(prefix.lower() for prefix in prefixes), pattern, _issued)


TOKENS = (
    _prefixed(_PREFIXES, r"[\w-]{18,}+(?:\.[\w-]{20,}+|\.[0-9a-z]{2}\.[0-9a-z]{9}\b)?(?:=+[0-9A-F]{8}\b)?"),
    _prefixed(_SHORT_PREFIXES, r"[A-Za-z0-9]{32,}+(?:-\d\b)?"),
    _prefixed(_DOTTED_PREFIXES, r"(?=[\w.-]{40})[\w-]++(?:\.[\w-]{8,}+)*+"),
    _prefixed(("re_",), r"[A-Za-z0-9]{8}_[A-Za-z0-9]{24}\b"),
    _prefixed(("fm2_", "fm1r_", "sntrys_"), r"[\w+/=]{40,}+"),
    _prefixed(("access_token$",), r"[a-z]{7,10}\$\w{16}\$[0-9a-f]{32}"),
    _prefixed(("fc-",), r"[0-9a-f]{32}\b"),
    _prefixed(("EAA",), r"[A-Za-z0-9]{100,}+(?![+/=])"),
    _prefixed(("rnd_",), r"[A-Za-z0-9]{28}\b"),
    Format(
        "API_KEY",
        ("akia", "asia", "ltai", "akid"),
        rf"{_START}(?:A[KS]IA[A-Z0-9]{{16}}|LTAI[A-Za-z0-9]{{12,20}}|AKID[A-Za-z0-9]{{32}})(?![A-Za-z0-9])",
        lambda key: not is_stand_in(key) and (key[:4] != "ASIA" or _issued(key)),
    ),
    # The secret half of an AWS key has no shape of its own, and stands near the other half.
    Format(
        "API_KEY",
        ("akia", "asia"),
        r"A[KS]IA[A-Z0-9]{16}\b(?s:.{0,120}?)(?<![\w/+])([A-Za-z0-9/+]{40})(?![\w/+=])",
        lambda key: _issued(key) and not key.islower(),
    ),
    Format(
        "JWT",
        ("eyj",),
        rf"{_START}eyJ[\w-]{{8,}}+={{0,2}}(?:\.[\w-]*+={{0,2}}(?=\.[\w-])){{0,3}}+(?:\.[\w-]{{16,}}+)?",
        lambda token: (token.count(".") >= 2 or len(token) == 256) and "SflKxwRJSMeKKF2QT4fwpMeJf36P" not in token,
    ),
    Format("API_KEY", (":aa",), r"(?<!\d)\d{8,10}:AA[\w-]{32,34}(?![\w-])", _issued, reach_back=10),
    Format(
        "WEBHOOK_URL",
        (
            "hooks.slack.com/",
            "discord.com/api/webhooks/",
            "discordapp.com/api/webhooks/",
            "/bot/v2/hook/",
            "/incomingwebhook/",
        ),
        r"(?:hooks\.slack\.com/\w+/|discord(?:app)?\.com/api/webhooks/|/bot/v2/hook/|/IncomingWebhook/)([\w/-]{24,}+)",
        _issued,
    ),
)
"""These read the text as it is, so that a token cannot pass dressed as a placeholder."""
