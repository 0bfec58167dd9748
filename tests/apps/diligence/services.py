"""A local stand-in for the register and BODACC, and small records in their shapes."""

import json
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ALPHA, BETA, GAMMA = "000000109", "000000117", "000000125"
YEAR = date.today().year - 1
HANG = "hang"


def company(siren=ALPHA, name="ALPHA OUTILLAGE", **fields):
    return {
        "siren": siren,
        "nom_complet": name,
        "nom_raison_sociale": name,
        "sigle": None,
        "etat_administratif": "A",
        "date_creation": "2001-02-03",
        "siege": {"siret": siren + "00017", "adresse": "1 RUE A", "etat_administratif": "A"},
        "finances": {str(YEAR): {"ca": 2_500_000, "resultat_net": 120_000}},
    } | fields


def people(*sirens):
    named = [
        {"numeroImmatriculation": {"numeroIdentification": f"{s[:3]} {s[3:]}"}} for s in sirens
    ]
    return {"personne": named[0] if len(named) == 1 else named}


def notice(family, day, siren=ALPHA, **fields):
    fields = {"listepersonnes": people(siren)} | fields
    return {
        "id": f"A{day}",
        "dateparution": str(day),
        "familleavis": family,
        "typeavis": "annonce",
        "registre": [siren],
        "jugement": None,
    } | {k: json.dumps(v) if isinstance(v, dict) else v for k, v in fields.items()}


def judgment(nature, day="2024-05-06", **fields):
    return notice("collective", day, jugement={"nature": nature}, **fields)


class Services:
    """`faults[service]` holds answers to give first: (status, headers, body), or HANG."""

    def __init__(self):
        self.companies = [company()]
        self.notices = []
        self.faults = {"registry": [], "bodacc": []}
        self.requests = {"registry": [], "bodacc": []}
        self.files = {}  # by path, a publisher's answer
        self.on_request = lambda service: None
        self.released = threading.Event()
        services = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                answer = services.answer(urlsplit(self.path))
                if answer == HANG:
                    services.released.wait(30)
                    return
                status, headers, body = answer
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, url):
        records = "/api/explore/v2.1/catalog/datasets/annonces-commerciales/records"
        service = {"/search": "registry", records: "bodacc"}.get(url.path)
        if service is None:
            return self.files.get(url.path, (404, {}, ""))
        query = dict(parse_qsl(url.query))
        self.requests[service].append(query)
        self.on_request(service)
        if self.faults[service]:
            return self.faults[service].pop(0)
        if service == "registry":
            text = query["q"].upper()
            found = [
                c
                for c in self.companies
                if c["siren"] == text[:9] or text in c["nom_complet"] + c["siege"]["adresse"]
            ]
            return 200, {}, {"results": found, "total_results": len(found)}
        start, limit = int(query["offset"]), int(query["limit"])
        if limit > 100:
            return 400, {}, {"error_code": "InvalidRESTParameterError"}
        siren = query["where"].split('"')[1]
        found = [n for n in self.notices if siren in n["registre"]]
        return 200, {}, {"total_count": len(found), "results": found[start : start + limit]}

    def break_down(self, service):
        self.faults[service] = [(503, {"Retry-After": "60"}, "")] * 50

    def close(self):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()
