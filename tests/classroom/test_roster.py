"""Rosters as people have them."""

import re

import openpyxl
import pytest
from course_support import ROSTERS

from iclbook.classroom.roster import read_roster
from iclbook.errors import InputError
from iclbook.spreadsheets import MAX_BYTES

IDS = ["00123", "00456", "00789"]


@pytest.fixture
def read(tmp_path):
    def read(text, saved_as="utf-8", **options):
        (tmp_path / "roster.csv").write_bytes(text.encode(saved_as))
        return [(each.id, each.name) for each in read_roster(tmp_path / "roster.csv", **options).students]

    return read


@pytest.mark.parametrize(
    ("file", "ids", "names"),
    [
        ("ids.txt", IDS, ["", "", ""]),
        ("canvas.csv", ["5101", "5102", "5103"], ["Núñez, José", "O'Brien, Siobhán", "山田, 太郎"]),
        ("moodle.csv", IDS, ["José Núñez", "Siobhán O'Brien", "太郎 山田"]),
        ("excel.csv", IDS, ["Núñez, José", "O'Brien, Siobhán", "山田 太郎"]),
        ("google.csv", ["jose@example.edu", "kimiko@example.edu"], ["José Núñez", "Kimiko Date"]),
        ("blackboard.xls", IDS[:2], ["José Núñez", "Siobhán O'Brien"]),
        ("brightspace.csv", IDS[:2], ["José Núñez", "Siobhán O'Brien"]),
    ],
)
def test_each_kind_of_roster(file, ids, names):
    layout, students, *_ = read_roster(ROSTERS / file)
    assert [(student.id, student.name) for student in students] == list(zip(ids, names, strict=True))
    assert layout.canvas == (file == "canvas.csv")


@pytest.mark.parametrize(
    "text",
    [
        "id,name\n007,Zoë Li",
        "\ufeff NAME \t Student No. \r\n\r\n Zoe\u0308\u00a0 Li \t007 \r\n",
        'sep=;\nStudent ID;Full name;;\n="007";Zoë Li;;\nStudent ID;Full name;;\n',
        "Class list, autumn\n\nSurname,Given name,Student #\rLi,Zoë,'007\r",
        "学籍番号,氏名\n００７,Zoë Li\n",
        "section,id,student\nA,007,Zoë Li\n,,Points Possible",
        "LastName,FirstName,ID,SIS Login ID,Section\nPoints Possible,,,,\nLi,Zoë,007,,\nStudent,Test,9,,",
    ],
)
def test_untidy_forms_read_alike(read, text):
    assert read(text) == [("007", "Zoë Li")]


def test_moodle_falls_back_on_email_when_an_id_number_is_missing(read):
    text = "First name,Last name,ID number,Email address\nA,B,1,a@example.edu\nC,D,,c@example.edu"
    assert read(text) == [("a@example.edu", "A B"), ("c@example.edu", "C D")]


def test_the_options_settle_what_is_unclear(read):
    assert read("Kennung;Gruppe\n007;1", id_column="kennung") == [("007", "")]
    assert read("id,name\n1,山田", "cp932", encoding="cp932") == [("1", "山田")]
    with pytest.raises(InputError, match="CSV UTF-8"):
        read("id,name\n1,José", "cp1252")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("id,name\n", "from 1 to"),
        ("id,name\nab1,Ann\nAB1,Bo\n2,Cy\n2,Di", "'ab1' ('Ann', 'Bo'), '2' ('Cy', 'Di')"),
        ("ID,Student number\n1,2", "any of 'ID', 'Student number'"),
        ("name,group\nAnn,1", "Choose with --id-column from 'name', 'group'"),
        ("007,Ann\n008,Bo", "no row names an id column"),
        ("Kennung\n007\n008", "line 1, 'Kennung', may be a heading"),
        ("id,name\n1,Ann\n,Bo", "line 3 ('Bo') has nothing under 'id'"),
        ("name,id\nLi, Zoë,007", "line 2 has more cells"),
        ("id,name\n1.23457E+11,Ann", "rounded"),
        ("id,name\n1,Ann\nTotal,1", "line 3 ('Total', '1') looks like a note"),
        ('id,name\n1,"Ann\n2,Bo\n3,Cy', "quotation mark"),
        ("Surname,ID number,Email address\nLi,1,a@x.edu\nMean,,", "line 3 ('Mean') has nothing under 'Email"),
        ("sid\nab1\ncd2", "line 1, 'sid', may be a heading or a student"),
        ("ab1\ncd2\nid\ngh4", "line 1 ('ab1') may be a student, but stands above the header"),
        ("007,Ann\n008,Sid\n009,Bo", "line 1 ('007', 'Ann') may be a student"),
        ("Ann,007\nname,id\nBo,008", "line 1 ('Ann', '007') may be a student"),
        ("id\n" + "9" * 201, "at most 200"),
        pytest.param("\n".join(map(str, range(10_001))), "10,000 students", id="too many"),
    ],
)
def test_what_is_unclear_is_named(read, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(text)


def test_a_huge_file_and_an_old_workbook_are_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 20 MB"):
        read_roster(tmp_path / "big.csv")
    (tmp_path / "class.xls").write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
    with pytest.raises(InputError, match="workbook"):
        read_roster(tmp_path / "class.xls")


def test_a_workbook_and_utf_16_read_as_text_does(tmp_path, read):
    book = openpyxl.Workbook()
    for row in (["Class list"], ["Name", "Student ID"], ["Zoë Li", "007"], ["Bo", 1234567890123]):
        book.active.append(row)
    book.save(tmp_path / "class.xlsx")
    students = read_roster(tmp_path / "class.xlsx").students
    assert [student.who for student in students] == ["Zoë Li (007)", "Bo (1234567890123)"]
    assert read("id\tname\r\n007\tZoë Li", "utf-16") == [("007", "Zoë Li")]
    assert read("\ufeffid,name\n007,Zoë Li", "utf-16-be") == [("007", "Zoë Li")]


@pytest.mark.parametrize("word", ["sid", "mail", "nom", "student"])
@pytest.mark.parametrize("place", [1, 3, 5])
def test_a_login_that_looks_like_a_heading_is_a_student(read, word, place):
    logins = ["ab1", "cd2", "ef3", "gh4", "ij5"]
    logins.insert(place, word)
    assert [id for id, _ in read("\n".join(logins))] == logins
    assert [id for id, _ in read("\n".join(["id", *logins]))] == logins


def test_every_row_that_is_passed_over_is_named():
    assert read_roster(ROSTERS / "google.csv").skipped == [
        "line 2 ('Date', '12-Jan-2027')",
        "line 3 ('Points', '10')",
    ]
    assert read_roster(ROSTERS / "excel.csv").skipped == ["line 1 ('Probability, autumn term')"]


@pytest.mark.parametrize(
    "header",
    [
        "Vorname,Nachname,ID-Nummer,Institution,Abteilung,E-Mail-Adresse",
        "Prénom,Nom de famille,Numéro d’identification,Institution,Département,Adresse de courriel",
        "Prénom,Nom,Numéro d'identification,Institution,Département,Adresse e-mail",
        "Nombre,Apellido(s),Número de ID,Institución,Departamento,Dirección de correo",
    ],
)
@pytest.mark.parametrize("number", ["007", ""])
def test_moodle_in_other_languages_keeps_names_and_addresses(tmp_path, header, number):
    (tmp_path / "r.csv").write_text(f"{header}\nZoë,Li,{number},,,zoe@example.edu", "utf-8")
    _, (student,), system, *_ = read_roster(tmp_path / "r.csv")
    assert (student.id, student.name, student.email) == (number or student.email, "Zoë Li", "zoe@example.edu")
    assert system.name == "Moodle"


@pytest.mark.parametrize(
    ("first", "named"), [("mail", True), ("SID", True), ("id", False), ("Student ID", False), ("xy9", False)]
)
def test_a_heading_that_could_be_a_login_is_named(tmp_path, first, named):
    (path := tmp_path / "logins.txt").write_text(f"{first}\nab1\ncd2")
    assert read_roster(path).skipped == [f"line 1 ({first!r})"] * named
