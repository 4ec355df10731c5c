mod locations;
mod scanner;
mod store;
mod text_reading;
