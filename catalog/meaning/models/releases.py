"""The models that Siteseek chooses by itself, each pinned to a commit and to the SHA-256 of its files."""

import msgspec

TOKENIZER, CONFIG, POOLING, SAFETENSORS = "tokenizer.json", "config.json", "1_Pooling/config.json", "model.safetensors"

Checksums = dict[str, str]  # by the file's name


class Release(msgspec.Struct, frozen=True):
    repository: str
    commit: str
    checksums: Checksums


ENCODERS = {
    "english": Release(
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        {
            CONFIG: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
            POOLING: "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
            SAFETENSORS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        },
    ),
    "multilingual": Release(
        "ibm-granite/granite-embedding-107m-multilingual",
        "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
        {
            CONFIG: "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf",
            TOKENIZER: "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
            POOLING: "7fae3727656cff4a760964a58f1e4b31695c97c75d2e26346df32a87d494bbca",
            SAFETENSORS: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
        },
    ),
}
JUDGES = {
    "english judge": Release(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "233902d25c440f23af6f7d6e94d2946bac0bee0a",
        {
            CONFIG: "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
            TOKENIZER: "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
            SAFETENSORS: "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
        },
    ),
    "multilingual judge": Release(
        "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
        "1427fd652930e4ba29e8149678df786c240d8825",
        {
            CONFIG: "cc2cfe51aa3fd759d21d21acf5dfd6994aa67a3c9210636d22e143699d336c77",
            TOKENIZER: "62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626",
            SAFETENSORS: "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
        },
    ),
}
OWN = ENCODERS | JUDGES
