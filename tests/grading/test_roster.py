"""Rosters as they are saved, and whose each file of a download is."""

from pathlib import Path, PurePosixPath
from stat import S_IFLNK
from zipfile import ZipInfo

import pytest

from cilogic import InputError, LimitError
from cilogic.grading.lms import downloads
from cilogic.grading.lms.downloads import Submitted, find_submitted
from cilogic.grading.lms.owners import uploads_of
from cilogic.grading.lms.roster import id_key, read_roster
from tests.grading.classroom import zipped


@pytest.fixture
def roster(tmp_path):
    def read(content):
        (tmp_path / "class.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_roster(tmp_path / "class.csv")

    return read


SAVED = {
    "plain": "id,name\n1042,Zoë Ng\ns7,Bo\n",
    "by Excel": "\ufeffID,Name\r\n1042,Zoë Ng\r\ns7,Bo\r\n,\r\n,\r\n",
    "with semicolons, in Windows-1252": "sep=;\nName;Id\nZoë Ng;1042,00\nBo;s7".encode("cp1252"),
    "as Unicode text": "id\tname\r\n1042\tZoë Ng\r\ns7\tBo\r\n".encode("utf-16"),
    "under a title": 'Probability, autumn\n\n, Student ID , First name, Last name\n, "1,042", Zoë, Ng\n\n,s7\xa0,Bo\n',
    "kept as text": 'id,name\n="01042",Zoë Ng\n\'S7,Bo\n',
    "by pandas": ",id,name\n0,1042.0,Zoë Ng\n1,s7,Bo\n",
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_one_class_however_it_was_saved(roster, content):
    assert [(id_key(each.id), each.name) for each in roster(content).students] == [("1042", "Zoë Ng"), ("s7", "Bo")]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("name\nBo\n", None, "no column `id`"),
        ("id,name\n", None, "no students"),
        ("id,ID\n1,2\n", None, "two columns"),
        ("id,name\n7,Bo\n007,Al\n", 3, "twice"),
        ("id,name\n7,Bo\n,Al\n", 3, "no id"),
        ("id,name\n2.02701E+11,Bo\n", 2, "rounded"),
        ("name,id\nNg, Zoë,7\n", 2, "more cells"),
        ('id,name\n7,"Bo\n8,Al\n', 3, "cannot be read"),
    ],
)
def test_a_roster_that_cannot_be_relied_on_is_refused(roster, content, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        roster(content)
    assert caught.value.place.line == line


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_STUDENTS", "id\n1\n2\n3\n4\n"),
        ("MAX_COLUMNS", "id,a,b,c\n1\n"),
        ("MAX_CELLS", "id,a\n1\n2\n3\n"),
    ],
)
def test_a_roster_that_is_too_large_is_refused(roster, monkeypatch, limit, content):
    assert roster(content)
    monkeypatch.setattr(f"cilogic.grading.lms.roster.{limit}", 3)
    with pytest.raises(LimitError):
        roster(content)


def owners(names, roster=None):
    files = [Submitted(name, PurePosixPath(name).parts, b"", Path(name)) for name in names]
    return {upload.student: [names.index(file.name) for file in upload.files] for upload in uploads_of(files, roster)}


@pytest.mark.parametrize(
    ("names", "found"),
    [
        (["A B_1_assignsubmission_file_/x.cil", "A B_1_assignsubmission_file_/y.cil"], {"A B_1": [0, 1]}),
        (
            ["all/A B_1_assignsubmission_file/x.cil", "all/A B_2_assignsubmission_file/x.cil"],
            {"A B_1": [0], "A B_2": [1]},
        ),
        (["A_1_assignsubmission_file_B_2_assignsubmission_file_.cil"], {"A_1": [0]}),
        (["A_1_assignsubmission_file/b_2_3_x.cil"], {"A_1": [0]}),
        (
            ["ba_LATE_1_70_x.cil", "ba_LATE_1_71_y-1.cil", "c_2_72_A_1_assignsubmission_.cil"],
            {"ba_1": [0, 1], "c_2": [2]},
        ),
        (
            ["शर्मा_1_70_x.cil", "zoe\u0308_2_71_x.cil", "o_neil2_LATE_3_72_x (1).cil"],
            {"शर्मा_1": [0], "zoe\u0308_2": [1], "o_neil2_3": [2]},
        ),
        (["Bo_1_assignsubmission_file_week_2_3_x.cil"], {"Bo_1": [0]}),
        (["week_1_2_ada.cil", "week_1_2_bo.cil"], {"week_1_2_ada": [0], "week_1_2_bo": [1]}),
        (["all/ada/x.cil", "all/bo/x.cil", "all/cy.cil.txt"], {"ada": [0], "bo": [1], "cy": [2]}),
    ],
)
def test_whose_the_files_are(names, found):
    assert owners(names) == found


def test_a_list_of_ones_own_is_matched_by_name_before_number(roster):
    enrolled = roster('id,name\n1,"Ng, Zoë"\n2,Bo Li\ns3,Bo Li\n4,Cy Wu\n5,Di Fox\n6,Ed Oak\n')
    folders = ["Zoe Ng_4", "Bo Li_2", "Bo Li_77", "Nobody_6", "Diana Fox_5"]
    names = [f"{folder}_assignsubmission_file/s3.cil" for folder in folders]
    assert owners(names, enrolled) == {"1": [0], "2": [1], "s3": [2], "4": [], "5": [4], "6": [], "Nobody_6": [3]}


def test_naming_a_file_after_a_classmate_takes_nothing_from_them(roster):
    names = ["stranger_8_70_s1.cil", "ngzoe_9_71_x.cil", "other_7_72_s2.cil"]
    assert owners(names, roster("id,name\ns1,Zoë Ng\ns2,Bo\n")) == {"s1": [1], "s2": [2], "stranger_8": [0]}


def test_a_groups_number_is_no_participants(roster):
    worksheet = roster("Identifier,Full name,Group,Grade\nParticipant 1,Bo Li,Red,\nParticipant 2,Cy Wu,Blue,\n")
    assert owners(["Blue_1_assignsubmission_file/x.cil"], worksheet) == {"1": [], "2": [], "Blue_1": [0]}


def test_files_and_folders_may_be_named_after_ids(roster):
    names = ["S1.cil", "s2/answers.cil", "s3 (1).cil", "s30.cil"]
    assert owners(names, roster("id\ns1\ns2\ns3\n")) == {"s1": [0], "s2": [1], "s3": [2], "s30": [3]}


def members(tmp_path, content):
    (tmp_path / "all.zip").write_bytes(content)
    return find_submitted([tmp_path / "all.zip"], [])


@pytest.mark.parametrize("name", ["../a.cil", "x/../../a.pdf", "/tmp/a.cil", "..\\a.cil", "C:\\a.cil"])
def test_an_archive_that_names_a_path_outside_itself_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="outside itself"):
        members(tmp_path, zipped({"b.cil": "", name: ""}))


@pytest.mark.parametrize(
    ("limit", "files"),
    [
        ("MAX_ARCHIVE_FILES", dict.fromkeys(map(str, range(1001)), "")),
        ("MAX_ARCHIVE_FILES", dict.fromkeys(["a.zip", "b.zip"], zipped(dict.fromkeys(map(str, range(501)), "")))),
        ("MAX_ARCHIVE_FILES", {digit * 60_000: "" for digit in "1234567"}),
        ("MAX_ARCHIVE_BYTES", {"a.pdf": "#" * 1001}),
        ("MAX_READ_BYTES", {"a.cil": "#" * 1001}),
        ("MAX_READ_BYTES", {"a.zip": zipped({"a.cil": "#" * 1001})}),
    ],
    ids=["files", "files inside", "long names", "bytes", "scripts", "scripts inside"],
)
def test_an_archive_that_is_too_large_is_refused(tmp_path, monkeypatch, limit, files):
    assert members(tmp_path, zipped(files))
    monkeypatch.setattr(downloads, limit, 1000)
    with pytest.raises(LimitError):
        members(tmp_path, zipped(files))


def test_what_macos_adds_is_passed_over_but_not_a_student_with_one_name(tmp_path):
    names = [". Bo_1_assignsubmission_file/a.cil", ".DS_Store", "__MACOSX/a.cil", "x/._a.cil"]
    assert [file.parts[0] for file in members(tmp_path, zipped(dict.fromkeys(names, "")))] == [names[0][:-6]]


def test_a_link_in_an_archive_is_not_read(tmp_path):
    link = ZipInfo("a.cil")
    link.external_attr = S_IFLNK << 16
    assert [file.content.code for file in members(tmp_path, zipped({link: "solution.cil"}))] == ["link"]


def test_a_students_bad_archive_costs_only_that_student(tmp_path):
    inner = {
        "a.zip": zipped({"../x.cil": ""}),
        "b.zip": b"no zip",
        "c.zip": zipped({"x.cil": "#", "y.zip": zipped({})}),
    }
    found = members(tmp_path, zipped(inner | {"__MACOSX/._a.cil": "", "d.cil": "#" * (8 * 2**20 + 1)}))
    contents = [getattr(file.content, "code", file.content) for file in found]
    assert contents == ["unsafe-archive", "unreadable-archive", b"#", None, "file-too-large"]
    with pytest.raises(InputError, match="damaged"):
        members(tmp_path, zipped(inner)[:-30])
