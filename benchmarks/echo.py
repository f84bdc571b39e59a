"""A bare echo bot in one of two frameworks, to be measured beside ours: python echo.py ptb|aiogram TOKEN URL"""

import asyncio
import sys
from typing import Any


def ptb(token: str, url: str) -> None:
    from telegram.ext import Application, MessageHandler, filters

    async def echo(update: Any, _context: object) -> None:
        await update.message.reply_text(update.message.text)

    application = Application.builder().token(token).base_url(f"{url}/bot").build()
    application.add_handler(MessageHandler(filters.TEXT, echo))
    application.run_polling()


def aiogram(token: str, url: str) -> None:
    from aiogram import Bot, Dispatcher
    from aiogram.client.session.aiohttp import AiohttpSession
    from aiogram.client.telegram import TelegramAPIServer

    async def echo(message: Any) -> None:
        await message.answer(message.text)

    dispatcher = Dispatcher()
    dispatcher.message.register(echo)
    asyncio.run(dispatcher.start_polling(Bot(token, AiohttpSession(api=TelegramAPIServer.from_base(url)))))


if __name__ == "__main__":
    {"ptb": ptb, "aiogram": aiogram}[sys.argv[1]](*sys.argv[2:])
