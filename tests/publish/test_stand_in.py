"""The Hub's stand-in must refuse things, or the tests that rest on it show nothing."""

import pytest
from huggingface_hub import HfApi, errors

REPO = {"repo_id": "ada/data", "repo_type": "dataset"}


@pytest.fixture(autouse=True)
def dataset(hub):
    hub.api("ada").create_repo(**REPO)


def upload(api, path="a/b.zip", data=b"PK\0\0", **options):
    return api.upload_file(path_or_fileobj=data, path_in_repo=path, **REPO, **options)


def test_files_come_back_as_they_were_sent(hub, tmp_path):
    sent = {"a/b.zip": b"PK\0\0", "a/c/d.json": b"{}", "e.txt": b""}
    with hub.signed_in("ada"):
        for path, data in sent.items():
            upload(HfApi(), path, data)
        HfApi().snapshot_download(**REPO, local_dir=tmp_path)
    assert {path: (tmp_path / path).read_bytes() for path in sent} == sent


def test_a_stranger_can_only_open_a_pull_request_which_the_owner_merges(hub):
    ada, bob = hub.api("ada"), hub.api("bob")
    with pytest.raises(errors.HfHubHTTPError, match="403"):
        upload(bob)
    number = upload(bob, create_pr=True).pr_num
    with pytest.raises(errors.HfHubHTTPError, match="403"):
        bob.merge_pull_request(**REPO, discussion_num=number)
    assert hub.repo("dataset", "ada/data").files == {}
    assert [found.author for found in ada.get_repo_discussions(**REPO)] == ["bob"]
    assert "a/b.zip" in ada.get_discussion_details(**REPO, discussion_num=number).diff
    ada.merge_pull_request(**REPO, discussion_num=number, comment="Thanks")
    assert hub.repo("dataset", "ada/data").files == {"a/b.zip": b"PK\0\0"}


def test_no_token_a_read_token_a_bad_card_and_a_free_plan_are_refused(hub):
    with hub.signed_in(None), pytest.raises(errors.HfHubHTTPError, match="401"):
        upload(HfApi(), create_pr=True)
    with pytest.raises(errors.HfHubHTTPError, match="403"):
        upload(hub.api("ada", "read"))
    with pytest.raises(ValueError, match="license"):
        upload(hub.api("ada"), "README.md", b"---\nlicense: mine\n---\n")
    with pytest.raises(errors.HfHubHTTPError, match="402"):
        hub.api("bob").create_repo("bob/app", repo_type="space", space_sdk="gradio")


def test_a_private_repository_does_not_exist_for_others(hub):
    hub.api("ada").create_repo("ada/secret", private=True)
    assert hub.api("ada").repo_exists("ada/secret")
    assert not hub.api("bob").repo_exists("ada/secret")
    assert not hub.api().repo_exists("ada/secret")
