"""Tiny models with random weights stand in for the pretrained ones. Importing PyTorch makes these slow."""

import numpy as np
import pytest
from PIL import Image

import sksim
from sksim import InputError
from sksim.edges.matching import pretrained
from sksim.edges.matching.deep import generated_pages, square_page
from sksim.edges.methods import build_index
from sksim.edges.vectors import unit

pytestmark = pytest.mark.slow

TINY = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
WORDS = {"[PAD]": 0, "[UNK]": 1, "red": 2, "boat": 3}
NORMALISED = {"image_mean": [0.4] * 3, "image_std": [0.2] * 3}


@pytest.fixture
def transformers(monkeypatch):
    monkeypatch.setattr(pretrained, "_precision", lambda: "float32")
    pytest.importorskip("torch").manual_seed(0)
    return pytest.importorskip("transformers")


@pytest.fixture
def siglip(transformers, tmp_path):
    """An image-text model, which is saved in tmp_path / "model"."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    text = TINY | {"vocab_size": 4, "max_position_embeddings": 8, "bos_token_id": 0, "eos_token_id": 0}
    config = transformers.SiglipConfig(text_config=text, vision_config=TINY | {"image_size": 64})
    words = Tokenizer(models.WordLevel(WORDS, "[UNK]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="[PAD]", model_max_length=8, model_input_names=["input_ids"]
    )
    processor = transformers.SiglipImageProcessorPil(size={"height": 64, "width": 64}, **NORMALISED)
    model = transformers.SiglipModel(config).eval().requires_grad_(False)
    for part in (model, tokenizer, processor):
        part.save_pretrained(tmp_path / "model")
    return model


@pytest.fixture
def pictures(polygon):
    return {corners: polygon(corners, radius=30, filled=True)[88:152, 128:192] for corners in (3, 4, 5)}


def pixels_of(pictures):
    import torch

    return (torch.tensor(np.stack(list(pictures.values())) / 255).float().permute(0, 3, 1, 2) - 0.4) / 0.2


def test_embeddings_are_the_models_pooled_output(siglip, folder_of, pictures, tmp_path):
    import torch

    expected = siglip(pixel_values=pixels_of(pictures), input_ids=torch.tensor([[2, 3, 0, 0, 0, 0, 0, 0]]))
    found = pretrained.photo_embeddings(folder_of(pictures), model=tmp_path / "model")
    assert np.allclose(found, expected.image_embeds, atol=1e-5)
    words = pretrained.text_embedding("red boat", model=tmp_path / "model")
    assert np.allclose(words, expected.text_embeds[0], atol=1e-5)
    assert pretrained.text_embedding("boat " * 50, model=tmp_path / "model").shape == (16,)


def test_bfloat16_is_close_and_has_a_cache_of_its_own(siglip, folder_of, pictures, tmp_path, monkeypatch):
    photos, folder = folder_of(pictures), tmp_path / "model"
    exact = pretrained.photo_embeddings(photos, model=folder)
    monkeypatch.setattr(pretrained, "_precision", lambda: "bfloat16")
    assert 1e-5 < abs(pretrained.photo_embeddings(photos, model=folder) - exact).max() < 0.02
    assert build_index(photos, "deep", model=folder).parameters["precision"] == "bfloat16"


def test_embeddings_are_cached_until_the_model_changes(siglip, folder_of, pictures, tmp_path, monkeypatch):
    photos, folder = folder_of(pictures), tmp_path / "model"
    before = pretrained.photo_embeddings(photos, model=folder)
    with monkeypatch.context() as patch:
        patch.setattr(pretrained, "_network", None)
        again = pretrained.photo_embeddings(sksim.open_collection(photos.folders), model=folder)
    assert np.array_equal(again, before)
    siglip.vision_model.head.mlp.fc2.bias += 1
    siglip.save_pretrained(folder)
    assert not np.allclose(pretrained.photo_embeddings(photos, model=folder), before, atol=0.01)


def test_a_classifier_gives_its_class_token_at_any_size(transformers, folder_of, pictures, tmp_path):
    model = transformers.ViTForImageClassification(transformers.ViTConfig(**TINY)).eval()
    model.requires_grad_(False).save_pretrained(tmp_path / "model")
    transformers.ViTImageProcessorPil(**NORMALISED).save_pretrained(tmp_path / "model")
    expected = model.vit(pixels_of(pictures), interpolate_pos_encoding=True).last_hidden_state[:, 0]
    found = pretrained.photo_embeddings(folder_of(pictures), model=tmp_path / "model", size=64)
    assert np.allclose(found, unit(expected), atol=1e-5)
    with pytest.raises(InputError, match="images alone"):
        pretrained.text_embedding("boat", model=tmp_path / "model")


def test_a_folder_without_a_model_is_named(transformers, folder_of, pictures, tmp_path):
    with pytest.raises(InputError, match=r"Cannot load the image model .*photos"):
        pretrained.photo_embeddings(folder_of(pictures), model=tmp_path / "photos")


def test_deep_shows_the_sketch_to_an_image_text_model(siglip, folder_of, pictures, polygon, tmp_path):
    photos, folder, sketches = folder_of(pictures), tmp_path / "model", [polygon(3), polygon(5)]
    index = build_index(photos, "deep", model=folder, align=False)
    assert index.parameters["revision"] == pretrained.find_checkpoint(folder).revision

    def embedded(pages):
        small = [Image.fromarray(page).resize((64, 64), Image.Resampling.BICUBIC) for page in pages]
        return unit(siglip.get_image_features(pixels_of(dict(enumerate(small)))).pooler_output)

    rows, drawn = embedded(pictures.values()), embedded(map(square_page, sketches))
    meaning = unit(drawn - embedded(generated_pages()).mean(axis=0)) @ unit(rows - rows.mean(axis=0)).T
    shapes = build_index(photos, align=False).score(sketches)
    with pytest.MonkeyPatch.context() as patch:
        for step in ("diffuse", "smooth"):
            patch.setattr(f"sksim.edges.matching.deep.{step}", lambda graph, scores: scores)
        assert np.allclose(index.score(sketches), meaning + 0.5 * shapes, atol=1e-3)


def test_a_model_of_images_alone_only_links_the_photos(transformers, folder_of, pictures, polygon, tmp_path):
    config = transformers.Dinov2Config(hidden_size=16, num_hidden_layers=1, num_attention_heads=2)
    model, folder = transformers.Dinov2Model(config).eval().requires_grad_(False), tmp_path / "model"
    model.save_pretrained(folder)
    transformers.BitImageProcessorPil(**NORMALISED).save_pretrained(folder)
    photos, rows = folder_of(pictures), model(pixels_of(pictures)).pooler_output.numpy()
    assert np.allclose(pretrained.photo_embeddings(photos, model=folder, size=64), unit(rows), atol=1e-5)
    by_model = sksim.search_edges(photos, polygon(3), method="deep", model=folder, size=64)
    by_rows = sksim.search_edges(photos, polygon(3), method="deep", embeddings=rows)
    assert np.allclose(by_model.score, by_rows.score, atol=1e-4)


@pytest.mark.parametrize(
    ("lost", "still_works"), [("vision_model.encoder", "words"), ("text_model.head", "photos")]
)
def test_weights_that_are_used_must_be_there(siglip, folder_of, pictures, tmp_path, lost, still_works):
    kept = {name: value for name, value in siglip.state_dict().items() if not name.startswith(lost)}
    siglip.save_pretrained(tmp_path / "model", state_dict=kept)
    uses = {
        "photos": lambda: pretrained.photo_embeddings(folder_of(pictures), model=tmp_path / "model"),
        "words": lambda: pretrained.text_embedding("boat", model=tmp_path / "model"),
    }
    assert uses.pop(still_works)().shape[-1] == 16
    with pytest.raises(InputError, match=f"lack .* such as {lost}"):
        uses.popitem()[1]()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("tokenizer*", None, "tokenizer|Cannot load"),
        ("model.safetensors", b"cut", "Cannot load"),
        ("config.json", b'{"architecture": "resnet18", "pretrained_cfg": {}, "num_classes": 2}', "timm"),
    ],
)
def test_a_broken_folder_is_refused(siglip, tmp_path, file, content, message):
    for path in (tmp_path / "model").glob(file):
        path.write_bytes(content) if content else path.unlink()
    with pytest.raises(InputError, match=message):
        pretrained.text_embedding("boat", model=tmp_path / "model")


def test_words_are_padded_and_in_lower_case_where_the_tokenizer_does_not_know(siglip, tmp_path):
    expected = pretrained.text_embedding("red boat", model=tmp_path / "model")
    settings = tmp_path / "model/tokenizer_config.json"
    settings.write_text(settings.read_text().replace('"model_max_length": 8', '"model_max_length": 1e30'))
    assert np.allclose(pretrained.text_embedding("Red BOAT", model=tmp_path / "model"), expected)
