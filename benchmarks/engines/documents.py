"""The benchmark's data. Every document differs, and the plain designs get their figures as finished text."""

from datetime import date, timedelta
from random import Random
from typing import Any

from airflow_provider_nextstream.starters.samples import invoice_manifests, sample_data

Data = dict[str, Any]

_VOCABULARY = {
    "en": "annual licence support hosting storage network backup audit design review consulting delivery premium "
    "standard regional secure managed monthly service platform migration training workshop hardware cable adapter "
    "monitor keyboard warranty extension installation maintenance inspection report analysis translation archive "
    "printing postage freight insurance customs handling packaging for with and the of per including café Zürich",
    "ar": "خدمة دعم استضافة تخزين شبكة نسخ احتياطي تدقيق تصميم مراجعة استشارة توصيل شهري سنوي منصة تدريب ورشة أجهزة "
    "ضمان تمديد تركيب صيانة فحص تقرير تحليل ترجمة طباعة بريد شحن تأمين جمارك تغليف من في مع إلى",
    "zh": "年度 许可 支持 托管 存储 网络 备份 审计 设计 评审 咨询 配送 高级 标准 区域 "
    "安全 管理 每月 服务 平台 迁移 培训 硬件 电缆 显示器 键盘 保修 延长 安装 维护 "
    "检查 报告 分析 翻译 档案 印刷 邮费 运费 保险 海关 包装 北京 上海 深圳",
}
_WORDS = {language: words.split() for language, words in _VOCABULARY.items()}


def invoice(random: Random, rows: int = 20, language: str = "en", kind: str = "Invoice") -> Data:
    """Data for designs/table.html. About a third of the descriptions wrap."""
    lines, total = [], 0
    for _ in range(rows):
        quantity, cents = random.randint(1, 40), random.randint(100, 99_999)
        total += quantity * cents
        length = random.randint(10, 14) if random.random() < 1 / 3 else random.randint(2, 5)
        lines.append(
            {
                "item": f"A{random.randint(10_000, 99_999)}",
                "description": _phrase(random, length, language),
                "quantity": str(quantity),
                "price": _euros(cents),
                "amount": _euros(quantity * cents),
            }
        )
    return {**_heading(random, kind, language), "lines": lines, "total": _euros(total)}


def letter(random: Random) -> Data:
    """Data for designs/prose.html."""
    return {**_heading(random, "Notice", "en"), "paragraphs": _paragraphs(random, 6)}


def starter_invoice(random: Random) -> Data:
    data: Data = next(invoice_manifests(1, random.getrandbits(32)))["data"]
    lines = [
        {
            "description": _phrase(random, 3),
            "detail": _phrase(random, 6) if random.random() < 0.7 else None,
            "quantity": random.randint(1, 40),
            "unit_price": random.randint(100, 99_999) / 100,
        }
        for _ in range(5)
    ]
    return {**data, "number": f"INV-{random.randint(10**6, 10**7)}", "lines": lines}


def starter_statement(random: Random) -> Data:
    entries = [
        {
            "date": str(date(2026, 1, 1) + timedelta(days=day)),
            "reference": f"INV-{random.randint(10**6, 10**7)}",
            "description": _phrase(random, 2),
            "amount": random.randint(-150_000, 190_000) / 100,
        }
        for day in sorted(random.choices(range(180), k=60))
    ]
    return {**sample_data("statement"), "number": f"ST-{random.randint(10**6, 10**7)}", "entries": entries}


def starter_letter(random: Random) -> Data:
    return {**sample_data("letter"), "subject": _phrase(random, 4), "paragraphs": _paragraphs(random, 4)}


def _heading(random: Random, kind: str, language: str) -> Data:
    return {
        "language": language,
        "direction": "rtl" if language == "ar" else "ltr",
        "title": f"{kind} {random.randint(10**6, 10**7)}",
        "customer": _phrase(random, 3, language),
        "address": [f"{_phrase(random, 2, language)} {random.randint(1, 99_999)}" for _ in range(2)],
    }


def _paragraphs(random: Random, count: int) -> list[str]:
    def sentence() -> str:
        return f"{_phrase(random, random.randint(8, 14))} {random.randint(1, 9999)}."

    return [" ".join(sentence() for _ in range(3)) for _ in range(count)]


def _phrase(random: Random, length: int, language: str = "en") -> str:
    gap = "" if language == "zh" else " "
    return gap.join(random.choices(_WORDS[language], k=length)).capitalize()


def _euros(cents: int) -> str:
    return f"€{cents // 100:,}.{cents % 100:02}"
