"""Keys, column headers and the rest of a result decide what a name or a bare number is."""

import base64

import pytest

from support.personal_data import detector, found, hits, marked

NEWS = "Chancellor Angela Merkel met Emmanuel Macron in Berlin on Monday, and Macron later flew to Rome."

TABLES = [
    "id,name,phone,total\n1,«Maria Garcia»,«4155550132»,4155550199\n2,«Tom Okafor»,«4155550133»,7\n",
    'id;Last Name;SSN\r\n1;"«Young»";«536228145»\r\n2;«Park»;«000000001»\r\n',
    'id,customer,note\n1,"«Garcia, Maria»","two\nlines, 4155550199"\n2,«Tom Okafor»,x',
    "id\tdob\tcard_number\n1\t«1985-03-14»\t«1234567812345678»",
    "| Id | Mobile |\n|---|---|\n| 4155550199 | «4155550132» |",
    "ID   FIRST NAME   PHONE\n1    «Hope»         «4155550132»",
    "id,phone\n4155550199,«4155550132»",
    "phone\n«4155550132»\n«4155550133»\n",
    "编号,姓名,电话\n1,«王小明»,«62133511»",
    "<table><tr><th>Id</th><th>Phone</th></tr><tr><td>4155550199</td><td><b>«4155550132»</b></td></tr></table>",
    "INSERT INTO t (id, `last_name`, ssn) VALUES (536228100, '«Young»', '«536228145»'), (2, '«Park»', «536228146»);",
    "Name,Score\n«Maria Garcia»,1\n«Hope Park»,2\n«Tom Okafor»,3",
    "Name,Score\nWater Bottle,1\nHope Park,2\n«Tom Okafor»,3",
    "id,address\n1,«Plot 7 Kampala»\n2,none",
]
NAMES = [
    "first_name: «Hope»\nlast_name: «Van der Berg»\nstate: Georgia",
    "<customer><name>«Maria Garcia»</name><city>Santa Cruz</city></customer>",
    "Patient: Mrs. «Anne-Marie O'Neil»",
    "My name is «Priya» and I need help.",
    'user="«Tom Okafor»" action="Sign In"',
    "姓名：«王小明»",
    "first_name: «maria»",
    "客户«张伟»的手机号是«13812345678»，«李»女士已确认。",
    "Hi «Tom»,\nplease ask «Ingrid Lindqvist» about the Annual Report.\n\nThanks,\n«Priya Raman»\n«priya@example.org»",
    "«Kwame Mensah» («415-555-0132») called from Denver about Visa. Later «Mensah» wrote again.",
    "Name: «Will Zabrowski»\nWill it rain? File: «Zabrowski».pdf, «WILL ZABROWSKI»",
    "ssn: «536228145»\nsee also 536228145x and «536228145».",
]


@pytest.mark.parametrize("example", TABLES + NAMES)
def test_a_label_or_a_record_gives_a_value_away(example):
    text, values = marked(example)
    assert [value for _, value in found(text)] == values


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ({"phone": 4155550132, "id": 4155550199}, ["4155550132"]),
        ({"phones": ["4155550132", "4155550133"], "n": 4155550199}, ["4155550132", "4155550133"]),
        ({"card": {"brand": "other", "holder": None, "number": "1234567812345678"}}, ["1234567812345678"]),
        ({"order": {"number": "1234567812345678"}}, []),
        ({"name": {"first": "Maria", "last": "Garcia"}}, ["Maria", "Garcia"]),
        ({"first_name": "", "Status": "Open"}, []),
        ({"ann@example.org": 1}, ["ann@example.org"]),
        ({"body": '{"ssn": "536228145"}'}, ["536228145"]),
        ({"csv": "id,phone\n7,4155550132"}, ["4155550132"]),
        ({"columns": ["id", "ssn"], "rows": [[536228100, "536228145"], [2, "536228146"]]}, ["536228145", "536228146"]),
        ([["id", "last_name"], [1, "Young"]], ["Young"]),
    ],
)
def test_json_keys_are_context(content, values):
    assert [value for _, value in found(content)] == values


def test_a_value_in_base64_takes_the_whole_run_with_it():
    encoded = base64.b64encode(b"please write to ann@example.org today").decode()
    assert found(f"body {encoded}") == [("EMAIL_ADDRESS", encoded)]


def test_news_keeps_its_names():
    assert found(NEWS) == []
    assert found(f"{NEWS} Served by 203.0.113.7") == [("IP_ADDRESS", "203.0.113.7")]


def test_all_names_reports_them_as_not_linked():
    text, all_hits = hits(NEWS, detector(all_names=True))
    assert [text[hit.start : hit.end] for hit in all_hits] == ["Angela Merkel", "Emmanuel Macron", "Macron"]
    assert not any(hit.linked for hit in all_hits)


@pytest.mark.parametrize("all_names", [False, True])
def test_contact_details_link_every_name(all_names):
    _, all_hits = hits(f"{NEWS} Write to desk@example.org", detector(all_names))
    assert [hit.linked for hit in all_hits] == [True] * 4
