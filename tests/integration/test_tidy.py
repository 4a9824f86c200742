"""The cache of clean clang-tidy results must never hide a finding."""

import subprocess

import pytest

import tidy

PROJECT = """
cmake_minimum_required(VERSION 3.28)
project(sample CXX)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_library(sample sample.cc)
"""
SETTINGS = """
Checks: readability-identifier-naming
WarningsAsErrors: '*'
HeaderFilterRegex: '.*'
CheckOptions: {readability-identifier-naming.FunctionCase: lower_case}
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("METASYNC_CACHE", str(tmp_path))
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    (tmp_path / ".clang-tidy").write_text(SETTINGS)
    (tmp_path / "sample.h").write_text("#pragma once\nint declared();\n")
    (tmp_path / "sample.cc").write_text('#include "sample.h"\n#ifdef BAD\nint BadName();\n#endif\n')
    subprocess.run(["cmake", "-GNinja", "-Bbuild"], cwd=tmp_path, check=True)
    return tmp_path


def passes(project, name):
    tidy.digest.cache_clear()
    return tidy.passes([project / name], project / "build")


@pytest.mark.parametrize(
    ("changed", "content", "linted"),
    [
        ("sample.cc", "int BadName();\n", "sample.cc"),
        ("sample.cc", '#include "missing.h"\n', "sample.cc"),
        ("sample.h", "int BadName();\n", "sample.cc"),
        ("sample.h", "int BadName();\n", "sample.h"),
        ("not_included.h", "int BadName();\n", "not_included.h"),
        (".clang-tidy", SETTINGS.replace("lower_case", "UPPER_CASE"), "sample.cc"),
        ("CMakeLists.txt", PROJECT + "add_compile_definitions(BAD)\n", "sample.cc"),
    ],
    ids=["source", "no header", "its header", "header", "lone header", "settings", "flags"],
)
def test_a_change_after_a_clean_run_is_checked(project, changed, content, linted):
    assert passes(project, "sample.cc")
    (project / changed).write_text(content)
    assert not passes(project, linted)
    assert not passes(project, linted), "a failure was remembered as a pass"


def test_precompiled_headers_hide_no_finding(project, monkeypatch, capsys):
    monkeypatch.setattr(tidy, "FILES_THAT_REPAY_PRECOMPILING", 1)
    (project / "sample.h").write_text("#include <map>\nint BadName();\n")
    assert not passes(project, "sample.cc")
    assert "invalid case style for function 'BadName'" in capsys.readouterr().out
