"""A test that lacks a program or data skips on a developer's machine, and fails in CI."""

import os
import warnings

import pytest


def lacking(message):
    if os.environ.get("CI"):
        pytest.fail(message)
    warnings.warn(message, stacklevel=1)
    pytest.skip(message)
